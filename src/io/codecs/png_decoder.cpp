#include <algorithm>

#include <png.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_chunks.hpp"
#include "io/codecs/png_metadata.hpp"
#include "io/codecs/png_rows.hpp"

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
  // Reads up to the pixels.
  PngReader(ByteView file, const DecodeOptions& options) : PngReader(file) {
    png_read_info(png_, info_);
    stored_ = {png_get_image_width(png_, info_), png_get_image_height(png_, info_), png_get_channels(png_, info_),
               bits() == 16 ? Depth::U16 : Depth::U8};
    options.check_size(stored_.width, stored_.height);
    constexpr std::size_t best_deflate_ratio = 1032;
    require_pixel_data("PNG", stored_.width, stored_.height,
                       png_get_rowbytes(png_, info_) * stored_.height / best_deflate_ratio, file);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  int bits() const { return png_get_bit_depth(png_, info_); }
  bool is_indexed() const { return png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE; }
  bool has_transparency() const { return png_get_valid(png_, info_, PNG_INFO_tRNS) != 0; }
  bool has_key_colour() const { return !is_indexed() && stored_.channels % 2 == 1 && has_transparency(); }

  // Of what decode() gives: samples or indices of at least a byte, with alpha in place of a key colour.
  PixelLayout layout() const {
    return {stored_.width, stored_.height, stored_.channels + (has_key_colour() ? 1 : 0), stored_.depth};
  }

  // Nothing unless PngRows can decode it.
  std::optional<std::vector<ByteView>> ordinary_data() const {
    const bool is_ordinary =
        bits() >= 8 && !has_key_colour() && png_get_interlace_type(png_, info_) == PNG_INTERLACE_NONE;
    return is_ordinary ? PngRows::data_of(file_) : std::nullopt;
  }

  std::vector<IndexedPixels::Colour> palette() const {
    png_colorp colours = nullptr;
    int colour_count = 0;
    png_bytep alphas = nullptr;
    int alpha_count = 0;
    png_get_PLTE(png_, info_, &colours, &colour_count);
    png_get_tRNS(png_, info_, &alphas, &alpha_count, nullptr);
    std::vector<IndexedPixels::Colour> palette;
    palette.reserve(narrow<std::size_t>(colour_count));
    for (int i = 0; i < colour_count; ++i)
      palette.push_back(
          {colours[i].red, colours[i].green, colours[i].blue, i < alpha_count ? alphas[i] : png_byte{0xff}});
    return palette;
  }

  // After this, libpng describes the pixels that it gave, and not the file.
  void decode(MutableBytes into) const {
    is_indexed() ? png_set_packing(png_) : png_set_expand(png_);
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    if (row_bytes * stored_.height != into.size()) fail("damaged PNG: its header does not fit its pixels");
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t y = 0; y < stored_.height; ++y) png_read_row(png_, &into[y * row_bytes], nullptr);
    }
    png_read_end(png_, nullptr);
  }

 private:
  explicit PngReader(ByteView file) : file_(file), source_(file) {
    const png_error_ptr on_error = [](png_structp, const char* message) { fail("damaged PNG: {}", message); };
    const png_error_ptr on_warning = [](png_structp, const char* message) {
      if (warns_of_damage(message)) fail("damaged PNG: {}", message);
    };
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
    info_ = png_create_info_struct(png_);
    if (!info_) throw std::bad_alloc();
    png_set_read_fn(png_, &source_, [](png_structp self, png_bytep into, std::size_t count) {
      std::ranges::copy(static_cast<ByteReader*>(png_get_io_ptr(self))->take(count), into);
    });
    // take_png has checked every chunk, and the ancillary ones are read apart.
    png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png_, 0);
  }

  ByteView file_;
  ByteReader source_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  PixelLayout stored_;
};

void read_png_values(const PngReader& reader, std::size_t threads, MutableBytes into) {
  std::optional<std::vector<ByteView>> data = reader.ordinary_data();
  if (!data || !PngRows(*std::move(data), reader.layout(), threads).read(into)) reader.decode(into);
}

Image decode_pixels(ByteView file, const DecodeOptions& options) {
  const PngReader reader(file, options);
  const PixelLayout layout = reader.layout();
  Image image{.format = ImageFormat::Png, .has_key_colour = reader.has_key_colour()};
  if (reader.is_indexed()) {
    const std::size_t channels = reader.has_transparency() ? 4 : 3;
    if (options.header_only)
      return {.pixels = options.make_pixels({layout.width, layout.height, channels}), .format = ImageFormat::Png};
    IndexedPixels indexed{Array(DType::U8, {layout.height, layout.width}), reader.palette()};
    read_png_values(reader, options.threads, indexed.indices.bytes());
    image.pixels = indexed.expand(channels, options.allocate);
    image.indexed = std::make_shared<const IndexedPixels>(std::move(indexed));
    return image;
  }
  if (reader.bits() < 8) image.maximum = (1 << reader.bits()) - 1;
  image.pixels = options.make_pixels(layout);
  if (!options.header_only) read_png_values(reader, options.threads, image.pixels.bytes());
  return image;
}

// If PngRows declines part of the way down, libpng starts again, and either throws or gives the rest.
class PngRowDecoder {
 public:
  PngRowDecoder(ByteView file, std::size_t threads)
      : reader_(file, {.max_pixels = SIZE_MAX}), rows_(reader_.ordinary_data().value(), reader_.layout(), threads) {}

  void read(MutableBytes into) {
    if (!whole_ && !rows_.read(into)) reader_.decode(whole_.emplace(make_pixels(reader_.layout())).bytes());
    if (whole_) std::ranges::copy(whole_->bytes().subspan(done_, into.size()), into.begin());
    done_ += into.size();
  }

 private:
  PngReader reader_;
  PngRows rows_;
  std::optional<Array> whole_;
  std::size_t done_ = 0;
};

bool is_registered_chunk(std::string_view type) {
  constexpr std::string_view registered =
      "IHDR PLTE IDAT IEND tRNS cHRM gAMA iCCP sBIT sRGB cICP mDCV cLLI tEXt zTXt iTXt bKGD hIST pHYs sPLT eXIf tIME "
      "acTL fcTL fdAT";
  return registered.find(type) != std::string_view::npos;
}

// Counts the frames of an animation, and does not note that they were left out.
void read_ancillary_chunks(ByteView file, Image& image) {
  std::size_t room = max_expanded_metadata_bytes;
  std::size_t foreign_bytes = 0;
  std::size_t frames = 0;
  bool is_outside_animation = false;
  for (const auto& [type, data] : chunks_in_png(file)) {
    if (!absorb_png_chunk(type, data, image.metadata, room)) {
      image.warnings.push_back(fmt::format("ignoring its {} chunk, which is damaged or expands past {} in all", type,
                                           format_size(max_expanded_metadata_bytes)));
      image.omissions.push_back(fmt::format("its {} chunk", type));
    }
    if (!is_registered_chunk(type)) foreign_bytes += data.size();
    if (type == "fcTL") ++frames;
    // An animation may leave out the picture that other readers show.
    if (type == "IDAT" && frames == 0) is_outside_animation = true;
  }
  interpret_png_colour(image.metadata);
  if (frames > 0) image.frames = frames == 1 && is_outside_animation ? 2 : frames;
  image.note_foreign_data(foreign_bytes);
}

// For a reader that takes one picture, even from an animation.
void read_chunks_of_still(ByteView file, Image& image) {
  read_ancillary_chunks(file, image);
  image.note_unread(image.frames, "frames");
}

}  // namespace

Bytes take_png(Input& input) {
  constexpr std::size_t framing = 12;
  // A file most often holds one picture, so it is read whole. Its chunks are then looked at where they lie.
  input.buffer_ahead(256 * mebibyte);
  const auto part = [&](std::size_t at, std::size_t size) {
    const ByteView bytes = input.peek(at + size);
    if (bytes.size() < at + size)
      fail("the file is cut short: expected {} more bytes, found {}", size, bytes.size() - at);
    return bytes.subspan(at);
  };
  if (text_of(part(0, png_signature.size())) != png_signature)
    fail("damaged PNG: its signature is wrong, as after a transfer in text mode");
  std::size_t at = png_signature.size();
  for (std::string type; type != "IEND";) {
    ByteReader header(part(at, 8));
    const std::size_t size = header.read<std::uint32_t>();
    type = text_of(header.take(4));
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    if (size > PNG_UINT_31_MAX || !std::ranges::all_of(type, is_letter)) fail("damaged PNG: no chunk at byte {}", at);
    const ByteView chunk = part(at, size + framing);
    if (crc32_of(chunk.subspan(4, size + 4)) != ByteReader(chunk.last(4)).read<std::uint32_t>())
      fail("damaged PNG: the {} chunk at byte {} fails its checksum", type, at);
    at += chunk.size();
  }
  return input.read(at);
}

Image decode_png(ByteView file, const DecodeOptions& options) {
  Image image = decode_pixels(file, options);
  read_chunks_of_still(file, image);
  return image;
}

Image describe_animated_png(ByteView file, std::size_t max_pixels) {
  Image image = decode_pixels(file, {.max_pixels = max_pixels, .header_only = true});
  read_ancillary_chunks(file, image);
  return image;
}

std::optional<DescribedImage> describe_png(ByteView file, const DecodeOptions& options) {
  const PngReader reader(file, options);
  if (reader.is_indexed() || !reader.ordinary_data()) return std::nullopt;
  DescribedImage described{{.format = ImageFormat::Png}, reader.layout()};
  read_chunks_of_still(file, described.image);
  return described;
}

RowDecoder png_rows(ByteView file, const RowOptions& options) {
  return [decoder = std::make_shared<PngRowDecoder>(file, options.threads)](MutableBytes rows) { decoder->read(rows); };
}

}  // namespace gpuc
