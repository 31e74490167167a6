install(TARGETS gpuc)
install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY presets samples DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuc )
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# An SDK outside the system's folders must still be found once installed.
set_target_properties(gpuc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_custom_target(tarball
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DOPENBLAS=${openblas_LIBDIR}/libopenblas.so.0
          -DNAME=gpuc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR} -P ${PROJECT_SOURCE_DIR}/cmake/Tarball.cmake
  DEPENDS gpuc VERBATIM)
