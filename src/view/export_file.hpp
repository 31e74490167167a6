#pragma once

#include "view/project.hpp"

// Shadertoy's JSON: what its API gives for one shader, and what its site and browser extensions export.

namespace gpuc::view {

/// Whether the file's name or its text says that it is JSON rather than GLSL.
bool is_export(const ShaderSource& file);

/// An export holds no pictures, so each is named as a file that lies beside it. If it has several shaders, `pick` must
/// be the name or the id of one.
Project parse_export(const ShaderSource& file, const std::optional<std::string>& pick);

}  // namespace gpuc::view
