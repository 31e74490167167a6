#pragma once

#include <array>
#include <cstdint>

#include "base/names.hpp"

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

constexpr ColourMap greys{
    {0x000000, 0x1c1c1c, 0x393939, 0x555555, 0x717171, 0x8e8e8e, 0xaaaaaa, 0xc6c6c6, 0xe3e3e3, 0xffffff}};

/// The first four are by those authors, viridis with Eric Firing. The two that diverge are from Cynthia Brewer's
/// ColorBrewer.
constexpr std::array<Named<ColourMap>, 8> colour_maps{{
    {"viridis", {{0x440154, 0x482878, 0x3e4a89, 0x31688e, 0x26828e, 0x1f9e89, 0x35b779, 0x6dcd59, 0xb4de2c, 0xfde725}}},
    {"magma", magma},
    {"inferno", {{0x000004, 0x1b0c42, 0x4b0c6b, 0x781c6d, 0xa52c60, 0xcf4446, 0xed6925, 0xfb9a06, 0xf7d03c, 0xfcffa4}}},
    {"plasma", {{0x0d0887, 0x47039f, 0x7301a8, 0x9c179e, 0xbd3786, 0xd8576b, 0xed7953, 0xfa9e3b, 0xfdc926, 0xf0f921}}},
    {"rdylgn", {{0xa50026, 0xd73027, 0xf46d43, 0xfdae61, 0xfee08b, 0xd9ef8b, 0xa6d96a, 0x66bd63, 0x1a9850, 0x006837}}},
    {"rdbu", {{0x67001f, 0xb2182b, 0xd6604d, 0xf4a582, 0xfddbc7, 0xd1e5f0, 0x92c5de, 0x4393c3, 0x2166ac, 0x053061}}},
    {"gray", greys},
    {"grey", greys},
}};

}  // namespace gpuc
