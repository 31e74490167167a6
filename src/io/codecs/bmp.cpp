#include <algorithm>
#include <cmath>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/bmp_header.hpp"
#include "io/codecs/stb.hpp"

namespace gpuc {
namespace {

// The `index`th of a row's packed palette indices.
std::uint8_t bmp_index(const BmpHeader& header, ByteView packed, std::size_t index) {
  const std::size_t bit = index * header.bits;
  return static_cast<std::uint8_t>(packed[bit / 8] >> (8 - header.bits - bit % 8) & ((1U << header.bits) - 1));
}

// Stores the `index`th pixel of `packed` in a row of one index a pixel, or of red, green and blue.
void put_bmp_pixel(const BmpHeader& header, ByteView packed, std::size_t index, MutableBytes row, std::size_t x) {
  if (header.bits == 24) {
    std::ranges::reverse_copy(packed.subspan(3 * index, 3), &row[3 * x]);
  } else {
    row[x] = bmp_index(header, packed, index);
  }
}

MutableBytes row_in_file_order(const Array& pixels, const BmpHeader& header, std::size_t y) {
  return pixels.row(header.top_down ? y : header.height - 1 - y);
}

// Pixels that the file skips get the first colour.
Array expand_runs(const BmpHeader& header, const DecodeOptions& options) {
  // A file may skip any number of pixels, so its size proves nothing. GIF's best ratio serves as the limit.
  require_pixel_data("BMP", header.width, header.height, header.width * header.height / 4096, header.data);
  Array pixels = options.make_pixels({header.width, header.height, header.bits == 24 ? 3U : 1U});
  std::ranges::fill(pixels.bytes(), 0);
  std::size_t x = 0;
  std::size_t y = 0;
  const auto put = [&](ByteView packed, std::size_t index) {
    if (y >= header.height) fail("damaged BMP: a run lies outside the picture");
    if (x < header.width) put_bmp_pixel(header, packed, index, row_in_file_order(pixels, header, y), x++);
  };
  for (ByteReader reader(header.data); y < header.height;) {
    const auto count = reader.read<std::uint8_t>();
    const ByteView value = reader.take(count > 0 ? ceil_div(header.bits, 8) : 1);
    if (count > 0) {
      for (std::size_t i = 0; i < count; ++i) put(value, header.bits == 4 ? i % 2 : 0);
    } else if (value[0] == 0) {
      x = 0;
      ++y;
    } else if (value[0] == 1) {
      break;
    } else if (value[0] == 2) {
      x += reader.read<std::uint8_t>();
      y += reader.read<std::uint8_t>();
    } else {
      const ByteView literal = reader.take(round_up(ceil_div(value[0] * header.bits, 8), 2));
      for (std::size_t i = 0; i < value[0]; ++i) put(literal, i);
    }
  }
  return pixels;
}

template <class Sample>
void unpack_masked(const BmpHeader& header, ByteView packed, std::span<Sample> samples) {
  constexpr std::uint64_t full = std::numeric_limits<Sample>::max();
  const std::size_t channels = samples.size() / header.width;
  const std::size_t size = header.bits / 8;
  for (std::size_t x = 0; x < header.width; ++x) {
    std::uint32_t pixel = 0;
    for (std::size_t i = 0; i < size; ++i) pixel |= std::uint32_t{packed[x * size + i]} << 8 * i;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::uint32_t mask = header.masks[channel];
      const int shift = mask == 0 ? 0 : std::countr_zero(mask);
      const std::uint64_t top = std::max(mask >> shift, 1U);
      const std::uint64_t value = (pixel & mask) >> shift;
      samples[x * channels + channel] = static_cast<Sample>(top == full ? value : (value * full + top / 2) / top);
    }
  }
}

// 64 bits hold blue, green, red and alpha in linear light, as signed numbers with 13 bits after the point.
void unpack_fixed_point(ByteView packed, std::span<float> samples) {
  ByteReader reader(packed, std::endian::little);
  for (std::size_t first = 0; first < samples.size(); first += 4) {
    for (const std::size_t channel : {2U, 1U, 0U, 3U})
      samples[first + channel] = static_cast<float>(static_cast<std::int16_t>(reader.read<std::uint16_t>())) / 8192;
  }
}

Depth bmp_depth(const BmpHeader& header) {
  const bool is_deep = std::ranges::any_of(header.masks, [](std::uint32_t mask) { return std::popcount(mask) > 8; });
  if (header.bits == 64) return Depth::F32;
  return is_deep ? Depth::U16 : Depth::U8;
}

Array read_rows(const BmpHeader& header, const DecodeOptions& options) {
  const std::size_t row_bytes = ceil_div(header.width * header.bits, 8);
  const std::size_t stride = round_up(row_bytes, 4);
  // Some writers do not pad the last row.
  if (header.data.size() < checked_product(stride, header.height - 1) + row_bytes)
    fail("damaged BMP: the file is cut short");
  const bool is_bgr = header.bits == 24 && header.masks == std::array{0xff0000U, 0xff00U, 0xffU, 0U};
  const Depth depth = bmp_depth(header);
  const bool has_alpha = header.bits == 64 || header.masks[3] != 0;
  const std::size_t colours = header.bits <= 8 ? 1 : 3;
  Array pixels = options.make_pixels({header.width, header.height, has_alpha ? 4 : colours, depth});
  for (std::size_t y = 0; y < header.height; ++y) {
    const ByteView packed = header.data.subspan(y * stride, row_bytes);
    const MutableBytes row = row_in_file_order(pixels, header, y);
    if (header.bits <= 8 || is_bgr) {
      for (std::size_t x = 0; x < header.width; ++x) put_bmp_pixel(header, packed, x, row, x);
    } else if (depth == Depth::F32) {
      unpack_fixed_point(packed, mutable_view_as<float>(row));
    } else if (depth == Depth::U16) {
      unpack_masked(header, packed, mutable_view_as<std::uint16_t>(row));
    } else {
      unpack_masked(header, packed, row);
    }
  }
  // Without masks, the fourth byte is officially unused. Some writers put alpha there, and the rest leave it blank.
  const bool is_unused = has_alpha && !header.alpha_is_declared && (alpha_is_all(pixels, 0) || alpha_is_all(pixels, 1));
  return is_unused ? without_alpha(pixels, options) : pixels;
}

}  // namespace

Image decode_bmp(ByteView file, const DecodeOptions& options) {
  const BmpHeader header(file);
  Image image;
  if (header.coding == BmpHeader::Coding::Jpeg) {
    image = decode_jpeg(header.data, options);
  } else if (header.coding == BmpHeader::Coding::Png) {
    // Checksums are verified as a PNG is taken from its input.
    Input embedded = Input::of_bytes(to_bytes(header.data), "the PNG");
    image = decode_png(take_png(embedded), options);
  } else if (options.header_only) {
    image.pixels =
        options.make_pixels({header.width, header.height, header.alpha_is_declared ? 4U : 3U, bmp_depth(header)});
    image.metadata = header.metadata;
  } else {
    options.check_size(header.width, header.height);
    image.pixels = (header.coding == BmpHeader::Coding::Runs ? expand_runs : read_rows)(header, options);
    image.metadata = header.metadata;
    if (header.bits <= 8) {
      std::vector<IndexedPixels::Colour> palette;
      palette.reserve(header.palette.size());
      for (const auto& [red, green, blue] : header.palette) palette.push_back({red, green, blue, 0xff});
      apply_palette(image, std::move(palette), 3, options);
    }
  }
  image.format = ImageFormat::Bmp;
  return image;
}

void encode_bmp(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  Bytes file = bmp_from_stb(image);
  if (image.metadata.dots_per_inch) {
    constexpr std::size_t resolution_offset = 38;
    Bytes fields;
    for (const double dots : *image.metadata.dots_per_inch) {
      const double per_metre = std::clamp(std::round(dots / metres_per_inch), 1.0, 0x1p31 - 1);
      append_integer(fields, static_cast<std::uint32_t>(per_metre), std::endian::little);
    }
    std::ranges::copy(fields, &file[resolution_offset]);
  }
  sink(file);
}

}  // namespace gpuc
