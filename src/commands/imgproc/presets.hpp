#pragma once

#include "commands/job.hpp"
#include "image/recipe.hpp"

namespace gpuc::imgproc {

std::vector<std::string> preset_names(const Invocation& call);
bool is_built_in_preset(const std::string& name, const Invocation& call);
void list_presets(Job& job);

/// `name` is a known preset's, or a file's.
void load_preset(const std::string& name, image::Recipe& recipe, const Job& job);
void save_preset(const std::string& path, image::Recipe& recipe, const Job& job);

}  // namespace gpuc::imgproc
