# Writes make_operations(), which lists every file in src/image/operations, so that adding one touches nothing else.
function(gpuc_register_operations target)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/image/operations/*.cpp)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    string(APPEND declarations "std::unique_ptr<Operation> make_${name}();\n")
    string(APPEND calls "  all.push_back(make_${name}());\n")
  endforeach()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/operations.cpp)
  file(CONFIGURE OUTPUT ${output} CONTENT [[
#include "image/operation.hpp"
namespace gpuc::image {
@declarations@std::vector<std::unique_ptr<Operation>> make_operations() {
  std::vector<std::unique_ptr<Operation>> all;
@calls@  return all;
}
}
]])
  target_sources(${target} PRIVATE ${output})
endfunction()
