#include "support/colour_space.hpp"

#include <cmath>
#include <map>
#include <string>

#include "base/byte_reader.hpp"

namespace gpuc::test {
namespace {

constexpr Rgb d50{0.9642, 1, 0.8249};

void append_fixed(Bytes& to, double value) {
  append_integer(to, static_cast<std::uint32_t>(std::lround(value * 65536)));
}

Bytes tag_of_type(std::string_view type) {
  Bytes tag = to_bytes(bytes_of(type));
  tag.resize(8);
  return tag;
}

Bytes xyz_tag(const Rgb& xyz) {
  Bytes tag = tag_of_type("XYZ ");
  for (const double value : xyz) append_fixed(tag, value);
  return tag;
}

Bytes curve_tag(const RgbSpace& space) {
  if (space.table_size > 0) {
    Bytes tag = tag_of_type("curv");
    append_integer(tag, static_cast<std::uint32_t>(space.table_size));
    for (std::size_t i = 0; i < space.table_size; ++i) {
      const double light = space.decode(static_cast<double>(i) / static_cast<double>(space.table_size - 1));
      append_integer(tag, static_cast<std::uint16_t>(std::lround(light * 65535)));
    }
    return tag;
  }
  if (space.gamma > 0) {
    Bytes tag = tag_of_type("curv");
    append_integer(tag, std::uint32_t{1});
    append_integer(tag, static_cast<std::uint16_t>(std::lround(space.gamma * 256)));
    return tag;
  }
  Bytes tag = tag_of_type("para");
  append_integer(tag, std::uint32_t{3} << 16);
  for (const double value : {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}) append_fixed(tag, value);
  return tag;
}

Bytes assemble(std::string_view channels, std::map<std::string, Bytes> tags) {
  constexpr std::size_t header_size = 128;
  tags["wtpt"] = xyz_tag(d50);
  Bytes table;
  Bytes data;
  append_integer(table, static_cast<std::uint32_t>(tags.size()));
  for (const auto& [name, tag] : tags) {
    append(table, name);
    append_integer(table, static_cast<std::uint32_t>(header_size + 4 + 12 * tags.size() + data.size()));
    append_integer(table, static_cast<std::uint32_t>(tag.size()));
    append(data, tag);
    data.resize((data.size() + 3) / 4 * 4);
  }
  Bytes file;
  append_integer(file, static_cast<std::uint32_t>(header_size + table.size() + data.size()));
  // No preferred engine, then the version. In version 4, a table's black would have to be a little above zero.
  append_integer(file, std::uint64_t{tags.contains("A2B0") ? 0x02400000U : 0x04200000U});
  for (const std::string_view field : {std::string_view("mntr"), channels, std::string_view("XYZ ")}) {
    append(file, field);
  }
  file.resize(36);
  append(file, "acsp");
  file.resize(68);
  for (const double value : d50) append_fixed(file, value);
  file.resize(header_size);
  append(file, table);
  append(file, data);
  return file;
}

double determinant(const std::array<Rgb, 3>& m) {
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) - m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

}  // namespace

double srgb_decode(double stored) {
  return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
}

double srgb_encode(double light) {
  return light <= 0.0031308 ? light * 12.92 : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

double RgbSpace::decode(double stored) const { return gamma > 0 ? std::pow(stored, gamma) : srgb_decode(stored); }

double RgbSpace::encode(double light) const { return gamma > 0 ? std::pow(light, 1 / gamma) : srgb_encode(light); }

// Solves for the sRGB mixture with the same XYZ, by Cramer's rule.
Rgb RgbSpace::to_linear_srgb(const Rgb& stored) const {
  Rgb result{};
  for (std::size_t unknown = 0; unknown < 3; ++unknown) {
    std::array<Rgb, 3> replaced = srgb.to_xyz;
    for (std::size_t row = 0; row < 3; ++row) {
      replaced[row][unknown] = 0;
      for (std::size_t i = 0; i < 3; ++i) replaced[row][unknown] += to_xyz[row][i] * decode(stored[i]);
    }
    result[unknown] = determinant(replaced) / determinant(srgb.to_xyz);
  }
  return result;
}

Bytes RgbSpace::profile() const {
  std::map<std::string, Bytes> tags;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::string channel(1, "rgb"[i]);
    tags[channel + "XYZ"] = xyz_tag({to_xyz[0][i], to_xyz[1][i], to_xyz[2][i]});
    tags[channel + "TRC"] = curve_tag(*this);
  }
  return assemble("RGB ", tags);
}

Bytes grey_profile(double gamma) { return assemble("GRAY", {{"kTRC", curve_tag({.gamma = gamma})}}); }

Bytes table_profile(std::string_view channels, const RgbSpace& space) {
  const std::uint8_t inputs = channels == "CMYK" ? 4 : 3;
  Bytes tag = tag_of_type("mft2");
  append(tag, Bytes{inputs, 3, 2, 0});
  for (int i = 0; i < 9; ++i) append_fixed(tag, i % 4 == 0 ? 1 : 0);
  append_integer(tag, std::uint32_t{0x00020002});  // Each curve before and after the table has two points.
  const auto append_straight_curves = [&](int count) {
    for (int i = 0; i < count; ++i) append_integer(tag, std::uint32_t{0xffff});
  };
  append_straight_curves(inputs);
  for (unsigned corner = 0; corner < 1U << inputs; ++corner) {
    // Bits 2, 1 and 0 say whether red, green and blue are on. Each ink absorbs one, and black absorbs all.
    const unsigned lit_under_inks = corner % 2 == 1 ? 0 : ~corner >> 1;
    const unsigned lit = inputs == 3 ? corner : lit_under_inks;
    for (const Rgb& row : space.to_xyz) {
      const double value = row[0] * (lit >> 2 & 1) + row[1] * (lit >> 1 & 1) + row[2] * (lit & 1);
      append_integer(tag, static_cast<std::uint16_t>(std::lround(value * 32768)));
    }
  }
  append_straight_curves(3);
  return assemble(channels, {{"A2B0", tag}});
}

}  // namespace gpuc::test
