#include "io/codecs/bmp_header.hpp"

#include <algorithm>
#include <cmath>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

constexpr std::size_t bmp_file_header_size = 14;

// The sizes of the second header, which tell its versions apart. Each from 40 on extends the one before.
constexpr std::size_t os2_first_size = 12;
constexpr std::size_t windows_size = 40;
constexpr std::size_t with_masks_size = 52;
constexpr std::size_t with_alpha_size = 56;
constexpr std::size_t os2_second_size = 64;
constexpr std::size_t with_colour_size = 108;
constexpr std::size_t with_profile_size = 124;

constexpr std::uint32_t bit_fields = 3;
constexpr std::uint32_t alpha_bit_fields = 6;

// A 32-bit field by its place in the second header. A header that stops short of it means 0.
std::uint32_t header_field(ByteView header, std::size_t offset) {
  return offset + 4 > header.size() ? 0 : ByteReader(header.subspan(offset), std::endian::little).read<std::uint32_t>();
}

BmpHeader::Coding bmp_coding(std::uint32_t compression, std::size_t bits, bool is_os2) {
  using enum BmpHeader::Coding;
  const bool has_masks = (compression == bit_fields || compression == alpha_bit_fields) && bits >= 16 && bits <= 32;
  if (compression == 0 || has_masks) {
    if (bits > 0 && bits <= 64 && (std::has_single_bit(bits) || bits == 24)) return Plain;
    fail("damaged BMP: {} bits in a pixel", bits);
  }
  if ((compression == 1 && bits == 8) || (compression == 2 && bits == 4)) return Runs;
  if (compression == 4) return is_os2 && bits == 24 ? Runs : Jpeg;
  if (compression == 5) return Png;
  if (compression == 3 && bits == 1) fail("BMP with OS/2's Huffman coding is not supported");
  fail("damaged BMP: compression {} with {} bits in a pixel", compression, bits);
}

void read_bmp_colour(ByteView file, ByteView header, Metadata& metadata) {
  constexpr std::uint32_t calibrated = 0;
  constexpr std::uint32_t embedded = 0x4d424544;
  if (header.size() < with_colour_size) return;
  const std::uint32_t kind = header_field(header, 56);
  if (kind == embedded && header.size() >= with_profile_size) {
    ByteReader reader(file);
    reader.seek(bmp_file_header_size + header_field(header, 112));
    metadata.icc = to_bytes(reader.take(header_field(header, 116)));
  }
  if (kind != calibrated) return;
  // Each primary is X, Y and Z, and together they make white. Many writers give x, y and z instead, which each sum to
  // 1 and leave the white unsaid.
  std::vector<double> points;
  Triple white{};
  bool are_chromaticities = true;
  for (std::size_t primary = 0; primary < 3; ++primary) {
    Triple xyz{};
    for (std::size_t i = 0; i < 3; ++i)
      white.at(i) += xyz.at(i) = header_field(header, 60 + 12 * primary + 4 * i) / 0x1p30;
    const double sum = std::max(xyz[0] + xyz[1] + xyz[2], 1e-9);
    are_chromaticities &= std::abs(sum - 1) < 0.01;
    points.insert(points.end(), {xyz[0] / sum, xyz[1] / sum});
  }
  const double sum = std::max(white[0] + white[1] + white[2], 1e-9);
  points.push_back(are_chromaticities ? d65.x : white[0] / sum);
  points.push_back(are_chromaticities ? d65.y : white[1] / sum);
  const std::optional<Primaries> primaries = Primaries::from(points);
  const auto gamma = [&](std::size_t channel) { return header_field(header, 96 + 4 * channel) / 65536.0; };
  if (primaries) metadata.colorimetry = Colorimetry::with_gamma(primaries, {gamma(0), gamma(1), gamma(2)});
}

}  // namespace

BmpHeader::BmpHeader(ByteView file) {
  ByteReader reader(file, std::endian::little);
  reader.seek(10);
  const std::size_t data_offset = reader.read<std::uint32_t>();
  const std::size_t size = ByteReader(reader).read<std::uint32_t>();
  if (size < os2_first_size || size > with_profile_size) fail("damaged BMP: a header of {} bytes", size);
  const ByteView header = reader.take(size);
  const bool is_oldest = size == os2_first_size;
  const bool is_os2 = size < windows_size || size == os2_second_size;

  const std::int64_t signed_height = static_cast<std::int32_t>(header_field(header, 8));
  width = is_oldest ? header_field(header, 4) & 0xffff : header_field(header, 4);
  height = is_oldest ? header_field(header, 4) >> 16 : narrow<std::size_t>(std::abs(signed_height));
  top_down = !is_oldest && signed_height < 0;
  bits = header_field(header, is_oldest ? 8 : 12) >> 16;
  const std::uint32_t compression = header_field(header, 16);
  coding = bmp_coding(compression, bits, is_os2);

  masks = bits == 16 ? std::array{0x7c00U, 0x3e0U, 0x1fU, 0U} : std::array{0xff0000U, 0xff00U, 0xffU, 0U};
  if (bits == 32) masks[3] = 0xff000000;
  alpha_is_declared = bits == 64;
  if (compression == bit_fields || compression == alpha_bit_fields) {
    // A header that is too short for the masks has them after it.
    const bool are_inside = size >= with_masks_size && !is_os2;
    const ByteView fields = are_inside ? header.first(std::min(size, with_alpha_size)).subspan(windows_size)
                                       : reader.take(compression == bit_fields ? 12 : 16);
    for (std::size_t i = 0; i < masks.size(); ++i) masks.at(i) = header_field(fields, 4 * i);
    if ((masks[0] | masks[1] | masks[2]) == 0) fail("damaged BMP: its colour masks are empty");
    alpha_is_declared = masks[3] != 0;
  }

  if (data_offset < reader.position()) fail("damaged BMP: its pixels start inside its header");
  const ByteView entries = reader.take(data_offset - reader.position());
  const std::size_t entry_size = is_oldest ? 3 : 4;
  for (std::size_t i = 0; i < std::min(palette.size(), entries.size() / entry_size); ++i)
    std::ranges::reverse_copy(entries.subspan(i * entry_size, 3), palette.at(i).begin());
  data = reader.rest();

  const std::array dots{header_field(header, 24) * metres_per_inch, header_field(header, 28) * metres_per_inch};
  if (dots[0] >= 1 && dots[1] >= 1) metadata.dots_per_inch = dots;
  read_bmp_colour(file, header, metadata);
}

}  // namespace gpuc
