#pragma once

#include <array>
#include <cstdint>

namespace gpuc {

/// A scale of sRGB colours, straight between evenly spaced stops.
struct ColourMap {
  std::array<std::uint32_t, 10> stops;

  /// Beyond 0..1 it keeps the end's colour.
  std::array<std::uint8_t, 3> at(double position) const;
};

/// Points of the scale by Nathaniel Smith and Stéfan van der Walt (CC0), whose lightness rises evenly.
constexpr ColourMap magma{
    {0x000004, 0x180f3d, 0x440f76, 0x721f81, 0x9e2f7f, 0xcd4071, 0xf1605d, 0xfd9668, 0xfeca8d, 0xfcfdbf}};

}  // namespace gpuc
