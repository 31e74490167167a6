#pragma once

#include <array>

#include "array/georeferencing.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/xmp.hpp"

namespace gpuc {

/// The net geometric change from a source to its result, after all crops, turns and resizes. Pairs are (x, y).
struct Reframing {
  using Pair = std::array<double, 2>;

  std::array<std::size_t, 2> size{};  ///< Of the result.
  Pair scale{1, 1};                   ///< The result's pixels for each of the source's, along the result's axes.
  Pair offset{0, 0};                  ///< In the result's pixels, how much was cut off before it. Only if not turned.
  Pair kept{1, 1};                    ///< The share of the source that it shows.
  Affine to_source = {};              ///< From a place in the result to the same place in the source, as it is stored.
  bool turned = false;                ///< Or flipped.
  bool transposed = false;
  bool padded = false;  ///< `kept` may then be over 1, and `offset` negative.

  bool is_cropped() const { return kept != Pair{1, 1} || padded; }
  bool is_resized() const { return scale != Pair{1, 1}; }
  bool changes_anything() const { return turned || is_cropped() || is_resized(); }

  /// The result's resolution, from the source's. Defaults such as 72 and 96 dpi measure nothing, and so are kept.
  Pair resolution_from(Pair source) const;
};

/// These update the sizes, resolutions and pixel positions in the metadata to match the result, or else remove them.
void reframe(Exif& exif, const Reframing& change);
void reframe(Xmp& xmp, const Reframing& change);
void reframe_iptc(Bytes& records, const Reframing& change);

}  // namespace gpuc
