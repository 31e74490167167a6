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

# gpuc_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...]): every source under src/NAME becomes gpuc_NAME.
function(gpuc_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gpuc_${name} STATIC ${sources})
  target_link_libraries(gpuc_${name} PUBLIC gpuc_settings ${ARGN})
  gpuc_share_headers(gpuc_${name})
endfunction()

# Lets a CPU twin's selections vectorise. It changes no result.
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
