#include "io/colour_map.hpp"

#include <algorithm>
#include <cmath>

namespace gpuc {

std::array<std::uint8_t, 3> ColourMap::at(double position) const {
  const double place = (position > 0 ? std::min(position, 1.0) : 0) * static_cast<double>(stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto channel = [&](int shift) {
    const double low = stops.at(below) >> shift & 255;
    const double high = stops.at(below + 1) >> shift & 255;
    return static_cast<std::uint8_t>(std::lround(low + (high - low) * (place - static_cast<double>(below))));
  };
  return {channel(16), channel(8), channel(0)};
}

}  // namespace gpuc
