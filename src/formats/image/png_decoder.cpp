#include <algorithm>

#include <png.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/image/codec.hpp"
#include "formats/image/deflate.hpp"
#include "formats/image/png_metadata.hpp"

namespace gpuc {
namespace {

// libpng, reading from memory. Its errors leave as exceptions.
class PngReader {
 public:
  explicit PngReader(ByteView file) : source_(file) {
    const png_error_ptr on_error = [](png_structp, const char* message) { fail("damaged PNG: {}", message); };
    // At the very end of the pixels, libpng takes a failed checksum for a mere warning.
    const png_error_ptr on_warning = [](png_structp, const char* message) {
      if (std::string_view(message).find("check") != std::string_view::npos) fail("damaged PNG: {}", message);
    };
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
    info = png_create_info_struct(png);
    if (!info) throw std::bad_alloc();
    png_set_read_fn(png, &source_, [](png_structp self, png_bytep into, std::size_t count) {
      std::ranges::copy(static_cast<ByteReader*>(png_get_io_ptr(self))->take(count), into);
    });
    // take_png has checked every chunk, and the ancillary ones are read apart.
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, 0);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  ByteReader source_;
};

Pixels decode_pixels(ByteView file, const DecodeOptions& options) {
  const PngReader reader(file);
  png_read_info(reader.png, reader.info);
  const std::size_t width = png_get_image_width(reader.png, reader.info);
  const std::size_t height = png_get_image_height(reader.png, reader.info);
  options.check_size(width, height);
  constexpr std::size_t best_deflate_ratio = 1032;
  require_pixel_data("PNG", width, height, png_get_rowbytes(reader.png, reader.info) * height / best_deflate_ratio,
                     file);
  png_set_expand(reader.png);
  if constexpr (std::endian::native == std::endian::little) png_set_swap(reader.png);
  const int passes = png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);

  Pixels pixels = options.make_pixels({width, height, png_get_channels(reader.png, reader.info),
                                       png_get_bit_depth(reader.png, reader.info) == 16 ? Depth::U16 : Depth::U8});
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; y < height; ++y) png_read_row(reader.png, pixels.row(y).data(), nullptr);
  }
  png_read_end(reader.png, nullptr);
  return pixels;
}

}  // namespace

Bytes take_png(Input& input) {
  constexpr std::size_t framing = 12;
  Bytes file = input.read(png_signature.size());
  if (text_of(file) != png_signature) fail("damaged PNG: its signature is wrong, as after a transfer in text mode");
  for (std::string type; type != "IEND";) {
    ByteReader header(input.peek(8));
    const std::size_t size = header.read<std::uint32_t>();
    type = text_of(header.take(4));
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    if (size > PNG_UINT_31_MAX || !std::ranges::all_of(type, is_letter))
      fail("damaged PNG: no chunk at byte {}", file.size());
    input.expect(size + framing);
    const Bytes chunk = input.read(size + framing);
    if (crc32_of(ByteView(chunk).subspan(4, size + 4)) != ByteReader(ByteView(chunk).last(4)).read<std::uint32_t>()) {
      fail("damaged PNG: the {} chunk at byte {} fails its checksum", type, file.size());
    }
    append(file, chunk);
  }
  return file;
}

Image decode_png(ByteView file, const DecodeOptions& options) {
  Image image{.pixels = decode_pixels(file, options), .format = ImageFormat::Png};
  std::size_t room = max_png_metadata_bytes;
  for (ByteReader reader(file.subspan(png_signature.size())); reader.remaining() > 0; reader.take(4)) {
    const auto size = reader.read<std::uint32_t>();
    const std::string_view type = text_of(reader.take(4));
    if (!absorb_png_chunk(type, reader.take(size), image.metadata, room)) {
      image.warnings.push_back(fmt::format("ignoring its {} chunk, which is damaged or expands past {} in all", type,
                                           format_size(max_png_metadata_bytes)));
    }
    if (type == "acTL") image.warnings.emplace_back("it is animated; only the first image is used");
  }
  return image;
}

}  // namespace gpuc
