# Script behind the tarball target: packs an installed tree with every library it needs beyond glibc and the driver.
cmake_minimum_required(VERSION 3.25)
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Where dpkg knows the library, its package's notice goes with it.
function(copy_licence library)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owners ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owners}")
  if(package AND library MATCHES "^/(usr/)?lib" AND EXISTS /usr/share/doc/${package}/copyright)
    file(COPY /usr/share/doc/${package}/copyright DESTINATION ${stage}/${NAME}/share/doc/gpuc/licences/${package})
  endif()
endfunction()

set(stage ${BUILD}/tarball)
set(libraries ${stage}/${NAME}/lib/gpuc)
set(program ${stage}/${NAME}/bin/gpuc)
file(REMOVE_RECURSE ${stage})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${stage}/${NAME} --strip)
file(REMOVE_RECURSE ${stage}/${NAME}/${LIBDIR}/gpuc)
file(MAKE_DIRECTORY ${libraries})

# Drivers load into our process and share its C++ runtime, so ours must never be older than the system's. The
# distribution's own is therefore left out: any system with a new enough glibc has it too.
set(glibc "^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv)\\.so.*)$")
set(system_runtime "^/(usr/)?lib.*/lib(stdc\\+\\+|gcc_s)\\.so")

execute_process(COMMAND ldd ${BUILD}/gpuc ${LOADED} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
if(listing MATCHES "([^\t]+) => not found")
  message(FATAL_ERROR "cannot find ${CMAKE_MATCH_1}")
endif()
string(REGEX MATCHALL "=> [^\n]+ \\(" needed "${listing}")
list(TRANSFORM needed REPLACE "^=> (.+) \\($" "\\1")
foreach(path IN LISTS needed LOADED)
  cmake_path(GET path FILENAME name)
  if(name MATCHES "${glibc}" OR path MATCHES "${system_runtime}" OR EXISTS ${libraries}/${name})
    continue()
  endif()
  file(REAL_PATH ${path} path)
  copy_licence(${path})
  file(COPY_FILE ${path} ${libraries}/${name})
  file(CHMOD ${libraries}/${name} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  run(strip --strip-unneeded ${libraries}/${name})
  run(patchelf --set-rpath $ORIGIN ${libraries}/${name})
endforeach()
run(patchelf --set-rpath $ORIGIN/../lib/gpuc ${program})
file(RELATIVE_PATH from_library ${stage}/${NAME}/${LIBDIR} ${libraries})
run(patchelf --set-rpath $ORIGIN/${from_library} ${stage}/${NAME}/${LIBDIR}/libgpuc.so.1)

run(tar --create --file ${BUILD}/${NAME}.tar.xz --use-compress-program "xz -T0" --owner 0 --group 0 --sort name
    --directory ${stage} ${NAME})
message("${BUILD}/${NAME}.tar.xz")
