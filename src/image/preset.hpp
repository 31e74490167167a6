#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "image/recipe.hpp"

namespace gpuc::image {

/// TOML whose keys are imgproc's option names, and perhaps a `description`.
struct Preset {
  std::string name;
  std::string text;
  std::filesystem::path file = {};  ///< Empty for a built-in one. Paths in a preset are relative to it.

  /// These throw "FILE:LINE: what is wrong".
  std::string description() const;

  /// Sets the parameters that have not been given already.
  void apply_to(Recipe& recipe) const;
};

/// The built-in presets and those in `user_folder`, which replace built-in ones of the same name. Sorted by name.
std::vector<Preset> find_presets(const std::filesystem::path& user_folder);

/// The parameters that were given, as a preset to be stored in `folder`. Paths now are relative to `working_directory`.
std::string format_preset(Recipe& recipe, const std::filesystem::path& folder,
                          const std::filesystem::path& working_directory);

}  // namespace gpuc::image
