#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "formats/image/stb.hpp"

// stb reads only the plainest BMP files rightly. Run-length coding, OS/2 palettes and spare palettes are rewritten
// first.

namespace gpuc {
namespace {

constexpr std::size_t file_header_size = 14;
constexpr std::uint32_t os2_header_size = 12;
constexpr std::uint32_t windows_header_size = 40;
constexpr std::uint32_t rle8 = 1;
constexpr std::uint32_t rle4 = 2;
constexpr std::uint32_t bit_fields = 3;

struct Bitmap {
  std::uint32_t header_size = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint16_t bits = 0;
  std::uint32_t compression = 0;
  ByteView palette;
  ByteView data;
};

Bitmap parse(ByteView file) {
  ByteReader reader(file, std::endian::little);
  reader.seek(10);
  const auto data_offset = reader.read<std::uint32_t>();
  Bitmap bitmap{.header_size = reader.read<std::uint32_t>()};
  const bool os2 = bitmap.header_size == os2_header_size;
  bitmap.width = os2 ? reader.read<std::uint16_t>() : reader.read<std::uint32_t>();
  bitmap.height = os2 ? reader.read<std::uint16_t>() : reader.read<std::uint32_t>();
  reader.take(2);
  bitmap.bits = reader.read<std::uint16_t>();
  if (!os2) bitmap.compression = reader.read<std::uint32_t>();
  reader.seek(file_header_size + bitmap.header_size);
  if (data_offset < reader.position()) fail("damaged BMP: its pixels start inside its header");
  bitmap.palette = reader.take(data_offset - reader.position());
  bitmap.data = reader.rest();
  return bitmap;
}

// Into 8-bit rows. Pixels that the file skips get the first colour.
Bytes expand_runs(const Bitmap& bitmap) {
  const std::size_t stride = round_up(bitmap.width, 4);
  Bytes rows(stride * bitmap.height);
  std::size_t x = 0;
  std::size_t y = 0;
  const auto put = [&](std::uint8_t code, std::size_t i) {
    if (y >= bitmap.height) fail("damaged BMP: a run lies outside the picture");
    const auto nibble = static_cast<std::uint8_t>(i % 2 == 0 ? code >> 4 : code & 0xf);
    if (x < stride) rows[y * stride + x++] = bitmap.compression == rle8 ? code : nibble;
  };
  for (ByteReader reader(bitmap.data); y < bitmap.height || reader.remaining() > 0;) {
    const auto count = reader.read<std::uint8_t>();
    const auto code = reader.read<std::uint8_t>();
    if (count > 0) {
      for (std::size_t i = 0; i < count; ++i) put(code, i);
    } else if (code == 0) {
      x = 0;
      ++y;
    } else if (code == 1) {
      break;
    } else if (code == 2) {
      x += reader.read<std::uint8_t>();
      y += reader.read<std::uint8_t>();
    } else {
      const std::size_t per_byte = bitmap.compression == rle8 ? 1 : 2;
      const ByteView literal = reader.take(round_up(ceil_div(code, per_byte), 2));
      for (std::size_t i = 0; i < code; ++i) put(literal[i / per_byte], i);
    }
  }
  return rows;
}

// With a full palette, so that a stray index reads black rather than whatever stb's stack held.
Bytes as_plain_file(const Bitmap& bitmap, std::uint16_t bits, ByteView data) {
  constexpr std::size_t colours = 256;
  constexpr auto little = std::endian::little;
  const std::size_t entry_size = bitmap.header_size == os2_header_size ? 3 : 4;
  const std::size_t palette_start = file_header_size + windows_header_size;
  Bytes file = to_bytes(bytes_of("BM"));
  file.resize(10);
  for (const std::uint32_t field :
       {std::uint32_t{palette_start + colours * 4}, windows_header_size, bitmap.width, bitmap.height}) {
    append_integer(file, field, little);
  }
  append_integer<std::uint16_t>(file, 1, little);
  append_integer(file, bits, little);
  file.resize(palette_start + colours * 4);
  for (std::size_t i = 0; i < std::min(colours, bitmap.palette.size() / entry_size); ++i) {
    std::copy_n(&bitmap.palette[i * entry_size], 3, &file[palette_start + i * 4]);
  }
  append(file, data);
  return file;
}

Bytes without_palette(ByteView file, const Bitmap& bitmap) {
  const bool masks_follow = bitmap.header_size == windows_header_size && bitmap.compression == bit_fields;
  const std::size_t headers = file_header_size + bitmap.header_size + (masks_follow ? 12 : 0);
  Bytes plain = to_bytes(file.first(10));
  append_integer(plain, narrow<std::uint32_t>(headers), std::endian::little);
  append(plain, ByteReader(file).take(headers).subspan(file_header_size));
  append(plain, bitmap.data);
  return plain;
}

}  // namespace

Image decode_bmp(ByteView file, const DecodeOptions& options) {
  const Bitmap bitmap = parse(file);
  if (bitmap.compression == rle8 || bitmap.compression == rle4) {
    options.check_size(bitmap.width, bitmap.height);
    // A file may skip any number of pixels, so this holds it to what GIF can do.
    require_pixel_data("BMP", bitmap.width, bitmap.height, std::size_t{bitmap.width} * bitmap.height / 4096, file);
    return decode_with_stb(as_plain_file(bitmap, 8, expand_runs(bitmap)), ImageFormat::Bmp, options);
  }
  if (bitmap.bits <= 8 && bitmap.compression == 0) {
    return decode_with_stb(as_plain_file(bitmap, bitmap.bits, bitmap.data), ImageFormat::Bmp, options);
  }
  return decode_with_stb(without_palette(file, bitmap), ImageFormat::Bmp, options, bitmap.compression == 0);
}

}  // namespace gpuc
