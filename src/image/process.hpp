#pragma once

#include "formats/cube.hpp"
#include "image/recipe.hpp"
#include "image/renderer.hpp"

namespace gpuc::image {

/// A picture with everything decided: rendering `program` over `source` gives the pixels that `result` still lacks.
struct PlannedImage {
  Program program;
  Pixels source;
  Image result;
};

/// Works out what the recipe does to one picture that is to be written in `format`: its passes, its colour space, its
/// layout and its metadata. A profile that the passes cannot handle is converted here, on `threads` threads.
PlannedImage plan_image(Image image, const Recipe& recipe, ImageFormat format, std::size_t max_pixels,
                        std::size_t threads);

/// Plans and renders it with the CPU twins.
Image process_on_cpu(Image image, const Recipe& recipe, ImageFormat format);

/// The recipe's colour operations, as they act on sRGB, sampled at `size` points along each axis. The points
/// are laid out as a wide picture, or a tall one, which matters only to an operation that looks at where a pixel is.
Cube::Table bake_lut(const Recipe& recipe, std::size_t size, Renderer& renderer, Axis long_side = X);

}  // namespace gpuc::image
