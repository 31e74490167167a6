#pragma once

#include "image/recipe.hpp"
#include "image/renderer.hpp"
#include "io/cube.hpp"

namespace gpuc::image {

struct PlanOptions {
  ImageFormat format;
  std::size_t max_pixels = default_max_pixels;
  std::size_t threads = 1;  ///< For what the passes cannot do, such as CMYK.
  /// The result is to replace its source, and so keeps the camera's position unless told otherwise.
  bool in_place = false;
  std::optional<YuvMatrix> matrix = {};  ///< For video, if one was chosen.
};

/// A picture with everything decided: rendering `program` over `source` gives the pixels that `result` still lacks.
struct PlannedImage {
  Program program;
  Array source;
  Image result;
  Reframing frame;
  bool position_removed = false;
  std::shared_ptr<const Array> integers;              ///< The source's, if the result is to have their type.
  std::shared_ptr<const Array> doubles = {};          ///< The source's, if the result is to have them unchanged.
  std::shared_ptr<const IndexedPixels> indexed = {};  ///< The source's, if the result is to have its palette.
  /// If set, the program's output has alpha that the result is not to have: transparent cells are to hold this.
  std::optional<double> no_data_marker = {};
  /// If so, the result is a frame of video that has its source's planes, and there is nothing to render.
  bool is_copy = false;

  /// Whether finish() would leave the rendered pixels as they are, and add nothing.
  bool is_finished_as_rendered() const { return !no_data_marker && !integers && !doubles && !indexed; }

  /// Completes `result`.
  void finish(Array rendered);
};

/// Works out what the recipe does to one picture: its passes, its colour space, its layout and its metadata.
PlannedImage plan_image(Image image, const Recipe& recipe, const PlanOptions& options);

/// The passes that the operations make of an sRGB picture, for an estimate of their cost.
std::vector<Pass> outline_passes(const Recipe& recipe, const PixelLayout& layout, ImageFormat format,
                                 std::size_t max_pixels);

/// Plans and renders it on the CPU.
Image process_on_cpu(Image image, const Recipe& recipe, ImageFormat format);

/// The recipe's colour operations, as they act on sRGB, sampled at `size` points along each axis. The points
/// are laid out as a wide picture, or a tall one, which matters only to an operation that looks at where a pixel is.
Cube::Table bake_lut(const Recipe& recipe, std::size_t size, const Renderer& renderer, Axis long_side = X);

}  // namespace gpuc::image
