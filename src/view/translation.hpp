#pragma once

#include "gpu/kernel.hpp"
#include "view/project.hpp"

namespace gpuc::view {

/// One pass of the project as a compute shader, around shaders/view/shadertoy.glsl. Its code may define Shadertoy's
/// mainImage, or be a fragment shader in the style of glslViewer. Errors give its own name and lines.
KernelRequest as_compute_shader(const Project& project, std::size_t pass);

}  // namespace gpuc::view
