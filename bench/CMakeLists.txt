add_executable(open_close EXCLUDE_FROM_ALL open_close.cpp)
target_link_libraries(open_close PRIVATE gpuc_settings sdk::vulkan)
add_executable(dispatch EXCLUDE_FROM_ALL dispatch.cpp)
target_link_libraries(dispatch PRIVATE gpuc_settings gpuc_library)
