find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpuc_tests EXCLUDE_FROM_ALL ${sources})
target_include_directories(gpuc_tests PRIVATE .)
target_link_libraries(gpuc_tests PRIVATE gpuc_cli doctest::doctest nlohmann_json::nlohmann_json PkgConfig::jpeg sdk::vulkan)
# See support/faults.cpp.
target_link_options(gpuc_tests PRIVATE LINKER:--wrap=vkQueueSubmit,--wrap=vkAllocateMemory,--wrap=vkCmdPipelineBarrier)
target_compile_definitions(gpuc_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(gpuc_tests PRIVATE -O1)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS GPUC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(gpuc_tests gpuc)

add_test(NAME build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target gpuc_tests)
add_test(NAME host COMMAND gpuc_tests --test-suite-exclude=device)
add_test(NAME device COMMAND gpuc_tests --test-suite=device)
set_tests_properties(build PROPERTIES FIXTURES_SETUP built)
set_tests_properties(host device PROPERTIES FIXTURES_REQUIRED built)
