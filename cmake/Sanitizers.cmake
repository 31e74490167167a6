# GPUC_SANITIZE: everything under the sanitizers in GPUC_SANITIZERS. GPUC_FUZZ adds the coverage that
# libFuzzer needs, and optimises. That takes three times as long to build, which one run of the tests would not repay.
if(NOT GPUC_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "GPUC_SANITIZE needs Clang, for libFuzzer")
endif()
set(GPUC_SANITIZERS address,undefined CACHE STRING "As -fsanitize takes them")
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -gline-tables-only")
if(GPUC_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fsanitize=fuzzer-no-link")
endif()
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)  # Programs and layers share the header below.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-fsanitize=${GPUC_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer
                    "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(-fsanitize=${GPUC_SANITIZERS})

# Parsing these again for each file would be a third of the build. The ordinary build still shows a missing include.
file(CONFIGURE OUTPUT generated/empty.cpp CONTENT "")
add_library(gpuc_headers OBJECT ${PROJECT_BINARY_DIR}/generated/empty.cpp)
target_precompile_headers(gpuc_headers PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <future> <map>
                          <random> <set> <span> <thread> <variant> <fmt/format.h> <nlohmann/json.hpp>)
target_link_libraries(gpuc_headers PRIVATE fmt::fmt)
