# Run by CPack on the installed tree, for the ways in which Debian's /usr differs from a plain prefix.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man COMMAND_ERROR_IS_FATAL ANY)

# CPack strips only what the project built, which leaves the libraries that come from the SDK.
file(GLOB_RECURSE bundled ${CPACK_TEMPORARY_DIRECTORY}/usr/lib/*.so*)
list(FILTER bundled INCLUDE REGEX "/gpuc/[^/]+$")
foreach(library IN LISTS bundled)
  if(NOT IS_SYMLINK ${library})
    execute_process(COMMAND strip --strip-unneeded ${library} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
