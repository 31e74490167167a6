# The Debian package, which is the target deb.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/DebLayout.cmake)
set(CPACK_PACKAGE_CONTACT "The gpuc project" CACHE STRING "The package's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Grades and converts pictures, multiplies matrices, evaluates raster
expressions and runs GLSL kernels, through Vulkan on any vendor's GPU.]])
file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)

# dpkg-shlibdeps finds what is linked. What is loaded on first use has to be named.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0, libarchive13 | libarchive13t64")
if(GPUC_SHADERC_FILE AND NOT GPUC_SDK)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libshaderc1")
endif()
string(REPLACE ".so." "" codecs "${cgif_SONAME}, ${avif_SONAME}, ${jxl_SONAME}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd, gdal-bin, libheif1, libpangocairo-1.0-0, ${codecs}")

include(CPack)
add_custom_target(deb COMMAND ${CMAKE_CPACK_COMMAND} DEPENDS gpuc WORKING_DIRECTORY ${PROJECT_BINARY_DIR} VERBATIM)
