# A toolchain file for 64-bit Arm Linux, with Debian's cross compiler and its :arm64 packages.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(PKG_CONFIG_EXECUTABLE aarch64-linux-gnu-pkg-config CACHE FILEPATH "")
# With an emulator, the build can compile the fixed shaders ahead of time.
find_program(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
