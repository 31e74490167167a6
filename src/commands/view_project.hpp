#pragma once

#include "commands/view.hpp"

namespace gpuc {

/// The files that hold the shader: the image's or the export, then each buffer's, then the common code.
std::vector<std::string> shader_paths(const ViewOptions& options);

/// Joins the contents of those files with the channels that the options give. Throws if a channel cannot be had.
view::Project assemble_project(const ViewOptions& options, const std::vector<ShaderSource>& files,
                               const Invocation& call);

}  // namespace gpuc
