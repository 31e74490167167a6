#pragma once

#include "image/preset.hpp"
#include "runtime/job.hpp"

namespace gpuc::imgproc {

std::vector<std::string> preset_names(const Invocation& call);
bool is_built_in_preset(const std::string& name, const Invocation& call);
void list_presets(Job& job);

/// The names in one --preset. A file's name may have commas of its own.
std::vector<std::string> presets_in(const std::string& text, const Invocation& call);

/// `name` is a known preset's, or a file's.
image::Preset load_preset(const std::string& name, const Job& job);
void save_preset(const std::string& path, image::Recipe& recipe, const Job& job);

}  // namespace gpuc::imgproc
