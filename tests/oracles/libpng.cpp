#include "oracles/libpng.hpp"

#include <png.h>
#include <zlib.h>

#include "base/byte_reader.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/png_rows.hpp"

namespace gpuc::test {
namespace {

struct Libpng {
  Libpng() = default;
  Libpng(const Libpng&) = delete;
  Libpng& operator=(const Libpng&) = delete;
  ~Libpng() { png_destroy_read_struct(&png, &info, nullptr); }

  static void refuse(png_structp /*png*/, const char* message) { throw std::runtime_error(message); }

  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, refuse);
  png_infop info = png_create_info_struct(png);
};

}  // namespace

std::optional<Bytes> libpng_values(ByteView file) try {
  ByteReader source(file);
  const Libpng reader;
  png_set_read_fn(reader.png, &source, [](png_structp self, png_bytep into, std::size_t count) {
    std::ranges::copy(static_cast<ByteReader*>(png_get_io_ptr(self))->take(count), into);
  });
  png_set_keep_unknown_chunks(reader.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(reader.png, reader.info);
  png_set_swap(reader.png);
  const std::size_t row_bytes = png_get_rowbytes(reader.png, reader.info);
  Bytes values(row_bytes * png_get_image_height(reader.png, reader.info));
  for (std::size_t at = 0; at < values.size(); at += row_bytes) png_read_row(reader.png, &values[at], nullptr);
  png_read_end(reader.png, nullptr);
  return values;
} catch (const std::exception&) {
  return std::nullopt;
}

std::optional<Bytes> our_png_values(ByteView file, const PixelLayout& layout, std::size_t rows_at_once,
                                    std::size_t threads) {
  std::optional<std::vector<ByteView>> data = PngRows::data_of(file);
  if (!data) return std::nullopt;
  PngRows rows(*std::move(data), layout, threads);
  Bytes values(layout.bytes());
  for (MutableBytes rest = values; !rest.empty();) {
    const std::size_t size = std::min(rest.size(), rows_at_once * layout.row_bytes());
    if (!rows.read(rest.first(size))) return std::nullopt;
    rest = rest.subspan(size);
  }
  return values;
}

Bytes png_around(const PixelLayout& layout, ByteView stream, std::size_t chunk_bytes) {
  Bytes file = to_bytes(bytes_of(png_signature));
  const auto add_chunk = [&](std::string_view type, ByteView data) {
    append_integer(file, narrow<std::uint32_t>(data.size()));
    const std::size_t start = file.size();
    append(file, type);
    append(file, data);
    append_integer(file, static_cast<std::uint32_t>(crc32_z(0, &file[start], file.size() - start)));
  };
  constexpr std::array<std::uint8_t, 4> colour_types{0, 4, 2, 6};
  Bytes header;
  append_integer(header, narrow<std::uint32_t>(layout.width));
  append_integer(header, narrow<std::uint32_t>(layout.height));
  append(header, Bytes{static_cast<std::uint8_t>(layout.depth), colour_types.at(layout.channels - 1), 0, 0, 0});
  add_chunk("IHDR", header);
  for (std::size_t at = 0; at < stream.size(); at += chunk_bytes)
    add_chunk("IDAT", stream.subspan(at, std::min(chunk_bytes, stream.size() - at)));
  add_chunk("IEND", {});
  return file;
}

Bytes zlib_stream(ByteView bytes, int level) {
  uLongf size = compressBound(bytes.size());
  Bytes stream(size);
  compress2(stream.data(), &size, bytes.data(), bytes.size(), level);
  stream.resize(size);
  return stream;
}

}  // namespace gpuc::test
