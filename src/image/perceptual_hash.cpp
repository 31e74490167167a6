#include "image/perceptual_hash.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpuc::image {
namespace {

constexpr std::size_t hashed_frequencies = 8;
using Cosines = std::array<std::array<double, hashed_side>, hashed_frequencies>;

Cosines dct_cosines() {
  Cosines cosines{};
  for (std::size_t frequency = 0; frequency < hashed_frequencies; ++frequency) {
    for (std::size_t i = 0; i < hashed_side; ++i)
      cosines[frequency][i] =
          std::cos(std::numbers::pi * static_cast<double>(frequency * (2 * i + 1)) / (2 * hashed_side));
  }
  return cosines;
}

}  // namespace

std::uint64_t perceptual_hash(const Array& pixels) {
  static const Cosines cosines = dct_cosines();
  std::array<double, hashed_frequencies * hashed_frequencies> spectrum{};
  for (std::size_t y = 0; y < hashed_side; ++y) {
    const ByteView row = pixels.row(y);
    std::array<double, hashed_frequencies> across{};
    for (std::size_t x = 0; x < hashed_side; ++x) {
      const double luma = 0.299 * row[3 * x] + 0.587 * row[3 * x + 1] + 0.114 * row[3 * x + 2];
      for (std::size_t u = 0; u < hashed_frequencies; ++u) across[u] += luma * cosines[u][x];
    }
    for (std::size_t i = 0; i < spectrum.size(); ++i)
      spectrum[i] += across[i % hashed_frequencies] * cosines[i / hashed_frequencies][y];
  }
  auto sorted = spectrum;
  std::ranges::sort(sorted);
  const double median = (sorted[sorted.size() / 2 - 1] + sorted[sorted.size() / 2]) / 2;
  // Without a margin, rounding errors would set the bits of a plain picture.
  constexpr double margin = 1e-6;
  std::uint64_t hash = 0;
  for (const double amplitude : spectrum) hash = hash << 1 | (amplitude > median + margin ? 1U : 0U);
  return hash;
}

}  // namespace gpuc::image
