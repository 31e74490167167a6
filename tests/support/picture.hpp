#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/codecs/image.hpp"
#include "support/check.hpp"
#include "support/sandbox.hpp"

// Makes, loads and compares pictures, and runs imgproc on them.

namespace gpuc::test {

/// A picture in float64, for references to work on. Full scale is 1 at every depth.
struct Picture {
  Picture() = default;
  explicit Picture(const PixelLayout& shape);
  explicit Picture(const Image& image);

  /// Uniform noise that the depth holds exactly.
  static Picture random(const PixelLayout& shape, unsigned seed = 1);

  /// `levels` are stored values, repeated until the picture is full.
  static Picture of(const PixelLayout& shape, const std::vector<double>& levels);

  double& at(std::size_t x, std::size_t y, std::size_t channel) { return values.at(index(x, y, channel)); }
  double at(std::size_t x, std::size_t y, std::size_t channel) const { return values.at(index(x, y, channel)); }
  std::size_t index(std::size_t x, std::size_t y, std::size_t channel) const {
    return (y * layout.width + x) * layout.channels + channel;
  }
  double full_scale() const;
  Image image() const;

  /// The samples as they lie in memory.
  std::string raw() const;

  /// As a file in the format of this extension.
  std::string file(std::string_view extension) const;

  PixelLayout layout;
  std::vector<double> values;
  Bytes icc;
};

/// The largest difference, in levels of `got`; for floats, relative to the larger of the value and 1. It is infinite
/// if the shapes differ.
double distance(const Picture& got, const Picture& wanted);

/// How far from float64 a result of this depth may be. At 8 bits that is little more than rounding to nearest.
double tolerance(Depth depth);

/// "WxHxC/BITS".
std::string shape_of(const Picture& picture);

/// Through gpuc's own decoders.
Image decoded(std::string_view file);
Picture load(const Sandbox& box, const std::string& name);

/// `gpuc imgproc` with these arguments, which are split at spaces. The second ends the test unless it succeeds.
Outcome imgproc(const Sandbox& box, std::string_view arguments, std::string_view input = {});
Outcome imgproc_ok(const Sandbox& box, std::string_view arguments, std::string_view input = {});

}  // namespace gpuc::test
