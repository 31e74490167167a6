#pragma once

#include <cstdint>
#include <optional>

#include "io/colour/colorimetry.hpp"

namespace gpuc {

/// A colour space by the code points of ITU-T H.273, as video and PNG's cICP chunk give it.
struct Cicp {
  static constexpr std::uint8_t bt709 = 1;
  static constexpr std::uint8_t bt2020 = 9;
  static constexpr std::uint8_t srgb = 13;
  static constexpr std::uint8_t pq = 16;
  static constexpr std::uint8_t hlg = 18;

  std::uint8_t primaries_code = 0;
  std::uint8_t transfer_code = 0;
  bool full_range = true;

  /// Nothing if a code is reserved or means "unspecified". For PQ, light runs to 1 at 10,000 cd/m2; for HLG it is the
  /// scene's. Narrow range depends on the `bits` in a sample.
  std::optional<Colorimetry> colorimetry(int bits) const;
};

}  // namespace gpuc
