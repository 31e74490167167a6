find_package(doctest REQUIRED)

# Every .cpp file goes into gpuc_tests, apart from those that have their own targets below.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(fuzz/[a-z]+|oracles/[a-z]+|killer)\\.cpp$")

add_library(killer MODULE EXCLUDE_FROM_ALL faults/killer.cpp)
set_target_properties(killer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Shared by gpuc_fuzz and gpuc_tests.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp oracles/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "/(main|replay_test)\\.cpp$")
add_library(gpuc_fuzz_targets STATIC EXCLUDE_FROM_ALL ${fuzz_sources})
target_include_directories(gpuc_fuzz_targets PUBLIC .)
target_link_libraries(gpuc_fuzz_targets PUBLIC gpuc_cli PRIVATE sdk::shaderc PkgConfig::jpeg PkgConfig::png PkgConfig::zlib)
if(NOT GPUC_SANITIZE)
  target_compile_options(gpuc_fuzz_targets PUBLIC -O1)
endif()
gpuc_merge(gpuc_fuzz_targets)
gpuc_share_headers(gpuc_fuzz_targets)

# It links only with GPUC_FUZZ.
add_executable(gpuc_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
target_link_libraries(gpuc_fuzz PRIVATE gpuc_fuzz_targets)
target_link_options(gpuc_fuzz PRIVATE -fsanitize=fuzzer)

add_executable(gpuc_tests EXCLUDE_FROM_ALL ${sources})
gpuc_merge(gpuc_tests)
gpuc_share_headers(gpuc_tests)
target_link_libraries(gpuc_tests PRIVATE gpuc_fuzz_targets doctest::doctest nlohmann_json::nlohmann_json PkgConfig::jpeg sdk::vulkan)
# See support/faults.cpp.
target_link_options(gpuc_tests PRIVATE LINKER:--wrap=vkQueueSubmit,--wrap=vkWaitSemaphores,--wrap=vkAllocateMemory,--wrap=vkCmdPipelineBarrier)
target_compile_definitions(gpuc_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS GPUC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(gpuc_tests gpuc killer)

add_test(NAME build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target gpuc_tests)
add_test(NAME host COMMAND gpuc_tests --test-suite-exclude=device)
add_test(NAME device COMMAND gpuc_tests --test-suite=device)
set_tests_properties(build PROPERTIES FIXTURES_SETUP built)
set_tests_properties(host device PROPERTIES FIXTURES_REQUIRED built)
