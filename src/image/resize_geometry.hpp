#pragma once

#include <string_view>

#include "image/geometry.hpp"

namespace gpuc::image {

/// ImageMagick's way to say a size: W, xH, WxH or N%, then any of ! (exactly), ^ (fill), > (only shrink), < (only
/// enlarge).
class ResizeGeometry {
 public:
  /// Throws a usage error.
  static ResizeGeometry parse(std::string_view text);

  struct Result {
    Size scaled;
    Rect kept;  ///< All of it, except that filling keeps only what the gravity holds on to.
  };
  Result apply_to(const Size& size, const Gravity& gravity) const;

  /// The same, but filling rounds the longer side down, as torchvision's Resize does.
  Result apply_before_centre_crop(const Size& size, const Gravity& gravity) const;

  /// Whether the user gave this very length.
  bool names(Axis axis, std::size_t side) const { return !percent_ && wanted_.at(axis) == static_cast<double>(side); }

 private:
  /// `bias` is added to each side before it is rounded down.
  Result apply(const Size& size, const Gravity& gravity, double bias) const;

  std::array<double, 2> wanted_{};  ///< 0 where a side is left out.
  bool percent_ = false;
  bool exact_ = false;
  bool fill_ = false;
  bool only_shrink_ = false;
  bool only_enlarge_ = false;
};

/// WxH, or one number for both. Throws a usage error.
Size parse_size_in_pixels(std::string_view text);

}  // namespace gpuc::image
