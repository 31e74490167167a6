# The install rules, and the target tarball.
install(TARGETS gpuc RUNTIME_DEPENDENCY_SET needed)
install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY presets samples DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuc USE_SOURCE_PERMISSIONS)
install(FILES completions/gpuc.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gpuc)
install(FILES completions/gpuc.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _gpuc)
install(FILES completions/gpuc.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# For the docs' links.
file(RELATIVE_PATH doc_to_samples ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gpuc/samples)
file(CREATE_LINK ${doc_to_samples} ${PROJECT_BINARY_DIR}/samples_link SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/samples_link DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME samples)

# Code from these packages is compiled into the program, so their notices go with it.
set(compiled_in libcli11-dev libstb-dev libxxhash-dev nlohmann-json3-dev spirv-headers)
if(NOT GPUC_SDK)
  list(APPEND compiled_in glslang-dev libshaderc-dev spirv-tools)
endif()
foreach(package IN LISTS compiled_in)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/${package} OPTIONAL)
endforeach()

# An SDK outside the system's folders may not outlast the checkout, so its libraries come along. Its C++ runtime does
# not: a program that uses our library has loaded the system's already.
if(GPUC_SDK)
  if(GPUC_SHADERC_FILE)
    add_library(late_shaderc MODULE IMPORTED)
    set_target_properties(late_shaderc PROPERTIES IMPORTED_LOCATION ${GPUC_SHADERC_FILE})
    install(IMPORTED_RUNTIME_ARTIFACTS late_shaderc RUNTIME_DEPENDENCY_SET needed DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpuc)
  endif()
  string(REGEX REPLACE "[^A-Za-z0-9/]" "." sdk_pattern "${GPUC_SDK}")
  install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpuc
          PRE_INCLUDE_REGEXES shaderc SPIRV glslang vulkan PRE_EXCLUDE_REGEXES "."
          POST_INCLUDE_REGEXES "^${sdk_pattern}" POST_EXCLUDE_REGEXES ".")
  foreach(package shaderc glslang spirv-tools libvulkan-loader)
    file(GLOB record ${GPUC_SDK}/conda-meta/${package}-[0-9]*.json)
    if(record)
      file(READ ${record} record)
      string(JSON folder GET "${record}" extracted_package_dir)
      install(DIRECTORY ${folder}/info/licenses/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/${package} OPTIONAL)
    endif()
  endforeach()
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(gpuc PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}/gpuc)
  set_target_properties(gpuc_library PROPERTIES INSTALL_RPATH $ORIGIN/gpuc)
endif()

include(CMakePackageConfigHelpers)
install(TARGETS gpuc_library EXPORT gpuc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT gpuc NAMESPACE gpuc:: FILE gpucConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gpuc)
write_basic_package_version_file(gpucConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpucConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gpuc)
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/gpuc.pc.in gpuc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpuc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The tarball's program holds a private libtiff. A bundled shared one would stand in for the system's, and a newer
# system's GDAL would then not load.
set(static_tiff ${tiff_LIBDIR}/libtiff.a)
set(tiff_needs ${tiff_STATIC_LIBRARIES})
list(REMOVE_ITEM tiff_needs tiff)
add_executable(gpuc_portable EXCLUDE_FROM_ALL src/cli/main.cpp)
target_link_libraries(gpuc_portable PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${static_tiff}> gpuc_cli ${tiff_needs})
target_link_options(gpuc_portable PRIVATE LINKER:--build-id,--as-needed,--exclude-libs=libtiff.a)

# The libraries that are loaded on first use, which ldd cannot find.
# The tarball leaves GDAL, libarchive, libheif and Pango to the system.
set(loaded_libraries ${openblas_LIBDIR}/libopenblas.so.0 ${GPUC_SHADERC_FILE} ${cgif_LIBDIR}/${cgif_SONAME}
    ${avif_LIBDIR}/${avif_SONAME} ${jxl_LIBDIR}/${jxl_SONAME})
add_custom_target(tarball
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
          -DPROGRAM=$<TARGET_FILE:gpuc_portable> "-DLOADED=${loaded_libraries}" -DSTATIC=${static_tiff}
          -DNAME=gpuc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR} -P ${PROJECT_SOURCE_DIR}/cmake/Tarball.cmake
  DEPENDS gpuc gpuc_portable VERBATIM)
