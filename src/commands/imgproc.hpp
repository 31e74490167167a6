#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/job.hpp"
#include "image/recipe.hpp"

namespace gpuc {

/// Part `index` (from 1) of `count`.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

/// Who codes JPEG.
enum class Codec { Auto, Gpu, Cpu };

struct ImgprocOptions {
  image::Recipe recipe;
  std::vector<std::string> presets;  ///< Each overrides those before it.
  bool list_presets = false;
  std::optional<std::string> save_preset;
  std::optional<std::string> export_cube;
  std::optional<std::size_t> cube_size;

  std::vector<std::string> paths;
  std::optional<std::string> output;
  std::optional<PixelLayout> raw;
  bool force = false;
  bool recursive = false;
  std::optional<std::string> files_from;
  bool null_separated = false;
  bool skip_existing = false;
  Shard shard;
  Codec codec = Codec::Auto;
  std::optional<std::size_t> threads;
  std::size_t max_pixels = default_max_pixels;
};

/// Completes `options.recipe` from the presets, and then does what is asked.
void run_imgproc(ImgprocOptions& options, Job& job);

}  // namespace gpuc
