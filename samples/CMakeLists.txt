add_executable(render EXCLUDE_FROM_ALL render.cpp)
target_link_libraries(render PRIVATE gpuc_gpu gpuc_formats)
