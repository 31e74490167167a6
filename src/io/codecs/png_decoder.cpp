#include <algorithm>

#include <png.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_metadata.hpp"

namespace gpuc {
namespace {

// libpng merely warns of a failed checksum or a broken stream at the very end of the pixels, and of transparency that
// it cannot use. Spare data after the last row leaves the picture right.
bool warns_of_damage(std::string_view message) {
  const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  if (says("Too m") || says("Extra compressed")) return false;
  return says("check") || message.starts_with("IDAT") || message == "tRNS: invalid" || message == "tRNS: out of place";
}

// libpng, reading from memory. Its errors leave as exceptions.
class PngReader {
 public:
  explicit PngReader(ByteView file) : source_(file) {
    const png_error_ptr on_error = [](png_structp, const char* message) { fail("damaged PNG: {}", message); };
    const png_error_ptr on_warning = [](png_structp, const char* message) {
      if (warns_of_damage(message)) fail("damaged PNG: {}", message);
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

void read_png_rows(const PngReader& reader, int passes, std::size_t height, MutableBytes into) {
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; y < height; ++y) png_read_row(reader.png, &into[y * (into.size() / height)], nullptr);
  }
  png_read_end(reader.png, nullptr);
}

Image decode_indexed(const PngReader& reader, std::size_t width, std::size_t height, const DecodeOptions& options) {
  png_colorp colours = nullptr;
  int colour_count = 0;
  png_bytep alphas = nullptr;
  int alpha_count = 0;
  png_get_PLTE(reader.png, reader.info, &colours, &colour_count);
  png_get_tRNS(reader.png, reader.info, &alphas, &alpha_count, nullptr);
  IndexedPixels indexed{Array(DType::U8, {height, width}), {}};
  for (int i = 0; i < colour_count; ++i)
    indexed.palette.push_back(
        {colours[i].red, colours[i].green, colours[i].blue, i < alpha_count ? alphas[i] : png_byte{0xff}});
  png_set_packing(reader.png);
  const int passes = png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);
  read_png_rows(reader, passes, height, indexed.indices.bytes());
  Image image{.pixels = indexed.expand(alpha_count > 0 ? 4 : 3, options.allocate), .format = ImageFormat::Png};
  image.indexed = std::make_shared<const IndexedPixels>(std::move(indexed));
  return image;
}

Image decode_pixels(ByteView file, const DecodeOptions& options) {
  const PngReader reader(file);
  png_read_info(reader.png, reader.info);
  const std::size_t width = png_get_image_width(reader.png, reader.info);
  const std::size_t height = png_get_image_height(reader.png, reader.info);
  options.check_size(width, height);
  constexpr std::size_t best_deflate_ratio = 1032;
  require_pixel_data("PNG", width, height, png_get_rowbytes(reader.png, reader.info) * height / best_deflate_ratio,
                     file);
  const int kind = png_get_color_type(reader.png, reader.info);
  if (kind == PNG_COLOR_TYPE_PALETTE) return decode_indexed(reader, width, height, options);
  const int bits = png_get_bit_depth(reader.png, reader.info);
  png_set_expand(reader.png);
  if constexpr (std::endian::native == std::endian::little) png_set_swap(reader.png);
  const int passes = png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);

  Array pixels = options.make_pixels({width, height, png_get_channels(reader.png, reader.info),
                                      png_get_bit_depth(reader.png, reader.info) == 16 ? Depth::U16 : Depth::U8});
  read_png_rows(reader, passes, height, pixels.bytes());
  Image image{.pixels = std::move(pixels), .format = ImageFormat::Png};
  image.has_key_colour = image.layout().has_alpha() && (kind & PNG_COLOR_MASK_ALPHA) == 0;
  if (bits < 8) image.maximum = (1 << bits) - 1;
  return image;
}

bool is_registered_chunk(std::string_view type) {
  constexpr std::string_view registered =
      "IHDR PLTE IDAT IEND tRNS cHRM gAMA iCCP sBIT sRGB cICP mDCV cLLI tEXt zTXt iTXt bKGD hIST pHYs sPLT eXIf tIME "
      "acTL fcTL fdAT";
  return registered.find(type) != std::string_view::npos;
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

PictureSize png_size(ByteView file) {
  constexpr std::size_t width_at = 16;
  ByteReader header(file.subspan(std::min(width_at, file.size())), std::endian::big);
  return {header.read<std::uint32_t>(), header.read<std::uint32_t>()};
}

Image decode_png(ByteView file, const DecodeOptions& options) {
  Image image = decode_pixels(file, options);
  std::size_t room = max_png_metadata_bytes;
  std::size_t foreign_bytes = 0;
  std::size_t later_frames = 0;
  bool past_first_frame = false;
  for (ByteReader reader(file.subspan(png_signature.size())); reader.remaining() > 0; reader.take(4)) {
    const auto size = reader.read<std::uint32_t>();
    const std::string_view type = text_of(reader.take(4));
    if (!absorb_png_chunk(type, reader.take(size), image.metadata, room)) {
      image.warnings.push_back(fmt::format("ignoring its {} chunk, which is damaged or expands past {} in all", type,
                                           format_size(max_png_metadata_bytes)));
      image.omissions.push_back(fmt::format("its {} chunk", type));
    }
    if (!is_registered_chunk(type)) foreign_bytes += size;
    past_first_frame |= type == "IDAT";
    if (past_first_frame && type == "fcTL") ++later_frames;
    if (type == "IEND") break;
  }
  interpret_png_colour(image.metadata);
  image.note_unread(1 + later_frames, "frames");
  image.note_foreign_data(foreign_bytes);
  return image;
}

}  // namespace gpuc
