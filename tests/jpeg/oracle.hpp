#pragma once

#include <random>
#include <string>
#include <vector>

#include "oracles/libjpeg.hpp"
#include "support/picture.hpp"

// JPEG files that libjpeg writes directly, as inputs and as the reference for gpuc's codec.

namespace gpuc::test {

/// The content of a test picture, and the settings to encode it with.
struct JpegRecipe {
  enum class Content { Flat, Noise, Mixed };
  /// Huffman tables. With Shared, all components use the same pair.
  enum class Tables { Standard, Optimal, Random, Shared };

  /// Up to `side` pixels each way.
  static JpegRecipe random(std::mt19937& random, std::size_t side);

  Picture picture() const;
  std::string file() const;
  std::string description() const;

  PixelLayout layout{64, 48, 3};
  Content content = Content::Mixed;
  int quality = 90;
  int across = 2;  ///< Luma's horizontal sampling factor.
  int down = 2;    ///< Luma's vertical sampling factor.
  Tables tables = Tables::Standard;
  unsigned restart_interval = 0;
  unsigned seed = 1;
  Scans scans = Scans::One;
};

}  // namespace gpuc::test
