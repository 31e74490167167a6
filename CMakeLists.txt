cmake_minimum_required(VERSION 3.25)
project(gpuc VERSION 0.1.0 DESCRIPTION "GPU compute for the shell" LANGUAGES CXX)

option(GPUC_DEVELOPER_TARGETS "Offer the tests and benchmark helpers" ON)
option(GPUC_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The layers go into the shared library too, which exports only its C interface.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(GNUInstallDirs)
include(Dependencies)
include(VulkanSdk)
include(Layers)
include(Operations)

add_subdirectory(src)
include(Install)

if(GPUC_DEVELOPER_TARGETS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
