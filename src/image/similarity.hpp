#pragma once

#include <optional>

#include "gpu/context.hpp"
#include "io/codecs/image.hpp"

// How alike two pictures of one layout are, by their stored values.

namespace gpuc::image {

/// The side of SSIM's window.
constexpr std::size_t similarity_window = 11;

struct Similarity {
  double psnr;                 ///< In decibels. It is infinite for pictures that are the same.
  std::optional<double> ssim;  ///< Nothing for a picture smaller than the window.
  double max_error;            ///< In levels, or for floats as they are.
};

/// Both pictures must be on the host.
Similarity similarity_on_cpu(const Array& a, const Array& b, std::size_t threads);

/// Of integer samples. It waits for the result.
Similarity similarity_on_device(const Context& gpu, const PixelLayout& layout, const Tensor& a, const Tensor& b);

/// 8-bit RGB: the first picture in pale grey, and red where the second differs, the stronger the more it does.
Array difference_picture(const Array& a, const Array& b, double max_error);

}  // namespace gpuc::image
