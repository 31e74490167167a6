#pragma once

#include <optional>
#include <string>
#include <vector>

#include "image/recipe.hpp"
#include "io/codecs/reader.hpp"
#include "term/graphics.hpp"

namespace gpuc {

/// Part `index` (from 1) of `count`.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

/// Where JPEG is decoded and encoded, and PNG encoded.
enum class Coder { Auto, Gpu, Cpu };

/// imgproc's command line; see gpuc-imgproc(1). info and compare use the part that lists and decodes inputs.
struct ImgprocOptions {
  image::Recipe recipe;              ///< What the flags set.
  std::vector<std::string> presets;  ///< Each overrides those before it, and may be a list.
  bool list_presets = false;
  std::optional<std::string> save_preset;
  std::optional<std::string> export_cube;
  std::optional<std::size_t> cube_size;

  std::vector<std::string> paths;
  std::vector<std::string> outputs;
  bool stack = false;
  bool archive = false;
  std::optional<std::size_t> sheet;  ///< Its columns.
  std::optional<Graphics> graphics;
  std::optional<RawFormat> raw;
  std::optional<YuvMatrix> matrix;
  std::optional<std::size_t> frame;  ///< From 1.
  bool force = false;
  bool recursive = false;
  std::optional<std::string> files_from;
  bool null_separated = false;
  bool skip_existing = false;
  bool update = false;
  Shard shard;
  Coder codec = Coder::Auto;
  std::optional<std::size_t> threads;
  std::size_t max_pixels = default_max_pixels;
};

}  // namespace gpuc
