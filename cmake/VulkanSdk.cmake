# Finds Vulkan, shaderc and SPIRV-Tools: under GPUC_SDK if that is set, else under VULKAN_SDK, else on the system.
# Defines the targets sdk::vulkan and sdk::shaderc, and GPUC_SHADERC_ID.
# A shared shaderc is loaded on first use, and its path is GPUC_SHADERC_FILE.
set(GPUC_SDK "$ENV{VULKAN_SDK}" CACHE PATH "Prefix of the Vulkan SDK; empty for the system's")

macro(gpuc_find_in_sdk kind variable)
  cmake_language(CALL find_${kind} ${variable} NAMES ${ARGN} HINTS ${GPUC_SDK}
                 PATH_SUFFIXES include lib lib/VulkanLoader/lib NO_CACHE REQUIRED)
endmacro()

gpuc_find_in_sdk(path vulkan_include vulkan/vulkan_core.h)
gpuc_find_in_sdk(path shaderc_include shaderc/shaderc.h)
gpuc_find_in_sdk(path spirv_include spirv/unified1/spirv.hpp11)
gpuc_find_in_sdk(library vulkan_library vulkan)
gpuc_find_in_sdk(library spirv_tools_library SPIRV-Tools)
find_library(shaderc_library NAMES shaderc_shared shaderc NAMES_PER_DIR HINTS ${GPUC_SDK}/lib NO_CACHE REQUIRED)

include(CheckCXXSourceCompiles)
block(PROPAGATE shaderc_links)
  set(CMAKE_REQUIRED_INCLUDES ${shaderc_include})
  set(CMAKE_REQUIRED_LIBRARIES ${shaderc_library})
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles("#include <shaderc/shaderc.h>
                             int main() { shaderc_compiler_release(shaderc_compiler_initialize()); }" links)
  set(shaderc_links ${links})
  unset(links CACHE)
endblock()

add_library(sdk::shaderc INTERFACE IMPORTED)
target_include_directories(sdk::shaderc INTERFACE ${shaderc_include} ${spirv_include})
if(shaderc_links AND shaderc_library MATCHES "\\.so$")
  file(REAL_PATH ${shaderc_library} GPUC_SHADERC_FILE)
  cmake_path(GET GPUC_SHADERC_FILE FILENAME name)
  cmake_path(GET GPUC_SHADERC_FILE PARENT_PATH folder)
  list(APPEND CMAKE_BUILD_RPATH ${folder})
  target_compile_definitions(sdk::shaderc INTERFACE GPUC_SHADERC_FILE="${name}")
  target_link_libraries(sdk::shaderc INTERFACE ${spirv_tools_library})
elseif(shaderc_links)
  target_link_libraries(sdk::shaderc INTERFACE ${shaderc_library} ${spirv_tools_library})
else()
  # Debian 12's shared shaderc leaves glslang unresolved, and its static pieces refer to each other in circles.
  gpuc_find_in_sdk(library combined_library shaderc_combined)
  set(shaderc_library ${combined_library})
  set(pieces ${combined_library} ${spirv_tools_library})
  foreach(name glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler HLSL SPIRV SPIRV-Tools-opt)
    find_library(piece_${name} lib${name}.a HINTS ${GPUC_SDK}/lib NO_CACHE)
    if(piece_${name})
      list(APPEND pieces ${piece_${name}})
    endif()
  endforeach()
  target_link_libraries(sdk::shaderc INTERFACE -Wl,--start-group ${pieces} -Wl,--end-group)
endif()

# Uniforms outside blocks need this, which Debian 12's shaderc lacks.
file(STRINGS ${shaderc_include}/shaderc/shaderc.h relaxed_rules REGEX set_vulkan_rules_relaxed)
if(relaxed_rules)
  target_compile_definitions(sdk::shaderc INTERFACE GPUC_SHADERC_RELAXES_RULES)
endif()

add_library(sdk::vulkan INTERFACE IMPORTED)
target_include_directories(sdk::vulkan INTERFACE ${vulkan_include})
target_link_libraries(sdk::vulkan INTERFACE ${vulkan_library})

# Cached SPIR-V is keyed by the compiler that made it, and shaderc does not report its version.
file(SHA256 ${shaderc_library} GPUC_SHADERC_ID)

message(STATUS "Vulkan headers: ${vulkan_include}")
message(STATUS "shaderc: ${shaderc_library}")
