# One target for each folder. A layer may use only those above it here.
gpuc_layer(base fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} PRIVATE PkgConfig::xxhash)
gpuc_layer(term gpuc_base)

gpuc_layer(shader gpuc_base PRIVATE sdk::shaderc)
gpuc_embed(gpuc_shader ${PROJECT_SOURCE_DIR}/shaders embedded_shaders)
set_property(SOURCE shader/glsl.cpp PROPERTY COMPILE_DEFINITIONS GPUC_SHADERC_ID="${GPUC_SHADERC_ID}")

gpuc_layer(gpu gpuc_shader PRIVATE sdk::vulkan)
gpuc_precompile_shaders(gpuc_gpu)
gpuc_layer(devices gpuc_gpu)

gpuc_layer(array gpuc_gpu)
gpuc_layer(io gpuc_array PkgConfig::lcms
           PRIVATE GIF::GIF PkgConfig::isal PkgConfig::jpeg PkgConfig::md PkgConfig::png PkgConfig::pugixml
           PkgConfig::tiff PkgConfig::webp PkgConfig::zlib nlohmann_json::nlohmann_json)
target_include_directories(gpuc_io SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${archive_INCLUDE_DIRS} ${cgif_INCLUDE_DIRS}
                           ${heif_INCLUDE_DIRS} ${avif_INCLUDE_DIRS} ${jxl_INCLUDE_DIRS})
target_compile_definitions(gpuc_io PRIVATE GPUC_AVIF_LIBRARY="${avif_SONAME}" GPUC_JXL_LIBRARY="${jxl_SONAME}")

gpuc_layer(matmul gpuc_array)
target_include_directories(gpuc_matmul SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})

gpuc_layer(image gpuc_io PRIVATE PkgConfig::toml)
target_include_directories(gpuc_image SYSTEM PRIVATE ${pango_INCLUDE_DIRS})
set_property(SOURCE image/lettering.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON) # GLib's macros have common names.
gpuc_embed(gpuc_image ${PROJECT_SOURCE_DIR}/presets embedded_presets)
gpuc_register_operations(gpuc_image)
gpuc_vectorise(gpuc_image)

gpuc_layer(jpeg gpuc_io)
gpuc_layer(png gpuc_io)
gpuc_layer(calc gpuc_io gpuc_matmul)
gpuc_layer(pendulum gpuc_io)
gpuc_vectorise(gpuc_pendulum)
gpuc_layer(view gpuc_io PRIVATE nlohmann_json::nlohmann_json)

gpuc_layer(runtime gpuc_image gpuc_term nlohmann_json::nlohmann_json)
gpuc_layer(pipeline gpuc_runtime gpuc_jpeg gpuc_png)
gpuc_layer(run gpuc_runtime)
gpuc_layer(commands gpuc_calc gpuc_devices gpuc_matmul gpuc_pendulum gpuc_pipeline gpuc_run gpuc_view)

gpuc_layer(serve gpuc_commands)
gpuc_layer(cli gpuc_serve PRIVATE CLI11::CLI11)
set_property(SOURCE cli/program.cpp PROPERTY COMPILE_DEFINITIONS GPUC_VERSION="${PROJECT_VERSION}")

# These only pass work to the layers above, and optimising them fully would be a fifth of the build.
foreach(layer runtime commands serve cli)
  target_compile_options(gpuc_${layer} PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${GPUC_SANITIZE}>>>:-O1>)
endforeach()

add_executable(gpuc cli/main.cpp)
target_link_libraries(gpuc PRIVATE gpuc_cli)
# A client and a server know each other's build by this.
target_link_options(gpuc PRIVATE LINKER:--build-id)

add_library(gpuc_library SHARED library/gpuc.cpp)
target_include_directories(gpuc_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(gpuc_library PRIVATE gpuc_matmul)
target_link_options(gpuc_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map,--as-needed)
target_compile_definitions(gpuc_library PRIVATE GPUC_VERSION="${PROJECT_VERSION}")
set_target_properties(gpuc_library PROPERTIES OUTPUT_NAME gpuc EXPORT_NAME gpuc SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpuc gpuc_library)
