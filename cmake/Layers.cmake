# Helpers that turn folders into targets.
add_library(gpuc_settings INTERFACE)
target_include_directories(gpuc_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(gpuc_settings INTERFACE -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
                       $<$<BOOL:${GPUC_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 warns falsely of an overlap in "literal" + std::string (its bug 105651).
  target_compile_options(gpuc_settings INTERFACE -Wno-restrict)
endif()

function(gpuc_share_headers target)
  if(TARGET gpuc_headers)
    target_precompile_headers(${target} REUSE_FROM gpuc_headers)
  endif()
endfunction()

# gpuc_merge(TARGET): compiles each folder's sources as one translation unit, which parses their headers only once.
# So a name in an unnamed namespace must be unique in its folder.
function(gpuc_merge target)
  if(NOT GPUC_MERGE_SOURCES)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    # Clang's analyser follows paths in included sources only if their includer has "UnifiedSource" in its name.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${folder})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, where a member of a file-local type would be a fault.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# gpuc_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...]): every source under src/NAME becomes gpuc_NAME.
function(gpuc_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gpuc_${name} STATIC ${sources})
  target_link_libraries(gpuc_${name} PUBLIC gpuc_settings ${ARGN})
  gpuc_merge(gpuc_${name})
  gpuc_share_headers(gpuc_${name})
endfunction()

# Lets a CPU path's selections vectorise. It changes no result.
function(gpuc_vectorise target)
  target_compile_options(${target} PRIVATE -fno-trapping-math -fno-math-errno)
  set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endfunction()

# gpuc_embed(TARGET FOLDER FUNCTION): defines `std::span<const EmbeddedFile> FUNCTION()` over the files in FOLDER.
function(gpuc_embed target folder function)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp)
  # The list of names changes when a file is removed, which no timestamp would show.
  file(CONFIGURE OUTPUT ${output}.list CONTENT "${files}")
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DFUNCTION=${function} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${files} ${output}.list ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    COMMENT "Embedding ${folder}" VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# gpuc_precompile_shaders(TARGET): defines `std::span<const EmbeddedFile> precompiled_shaders()`. It is empty where the
# build cannot run what it makes, and under the sanitizers, which would report shaderc's leaks.
function(gpuc_precompile_shaders target)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/precompiled_shaders.cpp)
  if(GPUC_SANITIZE OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
    file(CONFIGURE OUTPUT ${output} CONTENT "#include \"base/embedded.hpp\"
namespace gpuc { std::span<const EmbeddedFile> precompiled_shaders() { return {}; } }\n")
  else()
    add_executable(gpuc_precompile ${PROJECT_SOURCE_DIR}/tools/precompile.cpp)
    target_link_libraries(gpuc_precompile PRIVATE gpuc_shader)
    add_custom_command(OUTPUT ${output} COMMAND gpuc_precompile ${output} DEPENDS gpuc_precompile
                       COMMENT "Compiling the fixed shaders" VERBATIM)
  endif()
  # In a library of its own, so that nothing else waits for it to be compiled.
  add_library(gpuc_precompiled STATIC ${output})
  target_link_libraries(gpuc_precompiled PRIVATE gpuc_settings)
  target_link_libraries(${target} PRIVATE gpuc_precompiled)
endfunction()
