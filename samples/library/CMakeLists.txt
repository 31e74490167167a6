cmake_minimum_required(VERSION 3.25)
project(gpuc_sample LANGUAGES CXX)

find_package(gpuc REQUIRED)
add_executable(layer layer.cpp)
target_compile_features(layer PRIVATE cxx_std_20)
target_link_libraries(layer PRIVATE gpuc::gpuc)
