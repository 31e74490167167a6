# The ordinary libraries, all from the distribution.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(jpeg REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(tiff REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

# Loaded on first use rather than linked; see src/io/archive.cpp, src/matmul/cpu.cpp and src/image/lettering.cpp.
pkg_check_modules(archive REQUIRED libarchive)
pkg_check_modules(openblas REQUIRED openblas)
pkg_check_modules(pango REQUIRED pangocairo)

# Likewise, in src/io/codecs/. libavif and libjxl change their interfaces, so the program asks for the very version it
# was built for.
pkg_check_modules(cgif REQUIRED cgif>=0.3)
pkg_check_modules(heif REQUIRED libheif>=1.13)
pkg_check_modules(avif REQUIRED libavif>=0.11)
pkg_check_modules(jxl REQUIRED libjxl>=0.7)
foreach(library cgif avif jxl)
  execute_process(COMMAND ${CMAKE_OBJDUMP} --private-headers ${${library}_LIBDIR}/lib${library}.so
                  OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" ignored "${headers}")
  set(${library}_SONAME ${CMAKE_MATCH_1})
endforeach()
