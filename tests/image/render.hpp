#pragma once

#include <functional>

#include "gpu/context.hpp"
#include "support/colour_space.hpp"
#include "support/picture.hpp"

// Runs imgproc's operations on a Picture with no files or codecs, and helps to write their float64 references.

namespace gpuc::test {

struct RenderSetup {
  std::string cube;  ///< What any file named to --lut holds.
  int orientation = 1;
  bool cmyk = false;
  Metadata metadata;  ///< Besides the profile and the orientation.
  std::optional<Context> gpu;
};

/// What imgproc makes of a picture under flags such as "--blur 2 --no-linear", for a format that holds anything. It
/// runs on the shared device in the suite "device", and on the CPU path elsewhere.
Picture render(const Picture& picture, std::string_view flags, const RenderSetup& setup = {});

/// The picture with `change` applied to each colour; alpha stays. Grey is given as three equal values, and takes the
/// first back.
Picture map_colours(Picture picture, const std::function<Rgb(Rgb)>& change);
Picture map_samples(Picture picture, const std::function<double(double)>& change);

double clamped(double value);
double dot(const Rgb& a, const Rgb& b);

constexpr Rgb rec709_luminance{0.2126, 0.7152, 0.0722};

}  // namespace gpuc::test
