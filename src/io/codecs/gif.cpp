#include <algorithm>

#include <gif_lib.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/codec.hpp"

namespace gpuc {
namespace {

// giflib, reading from memory.
class GifReader {
 public:
  explicit GifReader(ByteView file) : unread_(file) {
    const InputFunc read = [](GifFileType* gif, GifByteType* into, int count) {
      ByteView& unread = *static_cast<ByteView*>(gif->UserData);
      const ByteView bytes = unread.first(std::min(unread.size(), static_cast<std::size_t>(count)));
      std::ranges::copy(bytes, into);
      unread = unread.subspan(bytes.size());
      return static_cast<int>(bytes.size());
    };
    int error = 0;
    gif_ = DGifOpen(&unread_, read, &error);
    if (!gif_) refuse(error);
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;
  ~GifReader() { DGifCloseFile(gif_, nullptr); }

  const GifFileType& state() const { return *gif_; }

  // Many writers leave out the terminator, and some put zeros between records.
  GifRecordType next_record() {
    while (!unread_.empty() && unread_[0] == 0) unread_ = unread_.subspan(1);
    GifRecordType type = TERMINATE_RECORD_TYPE;
    if (!unread_.empty()) check(DGifGetRecordType(gif_, &type));
    if (type == IMAGE_DESC_RECORD_TYPE) check(DGifGetImageDesc(gif_));
    return type;
  }

  // Gives its label, and its blocks joined.
  std::pair<int, Bytes> read_extension() {
    std::pair<int, Bytes> extension;
    GifByteType* block = nullptr;
    check(DGifGetExtension(gif_, &extension.first, &block));
    for (; block; check(DGifGetExtensionNext(gif_, &block))) append(extension.second, ByteView(block + 1, block[0]));
    return extension;
  }

  void read_row(MutableBytes indices) { check(DGifGetLine(gif_, indices.data(), narrow<int>(indices.size()))); }

  void skip_image() {
    int code_size = 0;
    GifByteType* block = nullptr;
    check(DGifGetCode(gif_, &code_size, &block));
    while (block) check(DGifGetCodeNext(gif_, &block));
  }

 private:
  void check(int status) const {
    if (status != GIF_OK) refuse(gif_->Error);
  }

  [[noreturn]] void refuse(int error) const {
    const char* cause = GifErrorString(error);
    fail("damaged GIF: {}", unread_.empty() ? "the file is cut short" : cause ? lower_case(cause) : "unknown error");
  }

  ByteView unread_;
  GifFileType* gif_ = nullptr;
};

// In the order in which they are stored.
std::vector<std::size_t> gif_rows(std::size_t height, bool interlaced) {
  using Passes = std::vector<std::pair<std::size_t, std::size_t>>;
  std::vector<std::size_t> rows;
  for (const auto& [first, step] : interlaced ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (std::size_t y = first; y < height; y += step) rows.push_back(y);
  }
  return rows;
}

// As browsers show it: on a transparent canvas, which grows if the frame does not fit.
void read_first_frame(GifReader& reader, std::optional<std::uint8_t> transparent, ByteView file, Image& image,
                      const DecodeOptions& options) {
  const GifFileType& gif = reader.state();
  const auto left = narrow<std::size_t>(gif.Image.Left);
  const auto top = narrow<std::size_t>(gif.Image.Top);
  const auto width = narrow<std::size_t>(gif.Image.Width);
  const auto height = narrow<std::size_t>(gif.Image.Height);
  const PixelLayout layout{std::max(narrow<std::size_t>(gif.SWidth), left + width),
                           std::max(narrow<std::size_t>(gif.SHeight), top + height), 4};
  options.check_size(layout.width, layout.height);
  constexpr std::size_t longest_string = 4096;
  require_pixel_data("GIF", layout.width, layout.height, layout.width * layout.height / longest_string, file);
  const ColorMapObject* map = gif.Image.ColorMap ? gif.Image.ColorMap : gif.SColorMap;
  if (!map || width == 0 || height == 0) fail("damaged GIF: its first frame has no {}", map ? "pixels" : "palette");

  std::vector<IndexedPixels::Colour> palette(256);
  for (std::size_t i = 0; i < palette.size(); ++i) {
    const GifColorType colour = std::cmp_less(i, map->ColorCount) ? map->Colors[i] : GifColorType{};
    if (i != transparent) palette.at(i) = {colour.Red, colour.Green, colour.Blue, 0xff};
  }
  Array pixels = options.make_pixels(layout);
  std::ranges::fill(pixels.bytes(), 0);
  IndexedPixels indexed{Array(DType::U8, {layout.height, layout.width}), std::move(palette)};
  std::ranges::fill(indexed.indices.bytes(), transparent.value_or(static_cast<std::uint8_t>(gif.SBackGroundColor)));
  for (const std::size_t y : gif_rows(height, gif.Image.Interlace)) {
    const MutableBytes indices = indexed.indices.bytes().subspan((top + y) * layout.width + left, width);
    reader.read_row(indices);
    std::uint8_t* out = &pixels.row(top + y)[4 * left];
    for (const std::uint8_t index : indices) out = std::ranges::copy(indexed.palette[index], out).out;
  }
  image.pixels = alpha_is_all(pixels, 1) ? without_alpha(pixels, options) : pixels;
  image.indexed = std::make_shared<const IndexedPixels>(std::move(indexed));
}

}  // namespace

PictureSize gif_size(ByteView file) {
  constexpr std::size_t width_at = 6;
  ByteReader screen(file.subspan(std::min(width_at, file.size())), std::endian::little);
  return {screen.read<std::uint16_t>(), screen.read<std::uint16_t>()};
}

Image decode_gif(ByteView file, const DecodeOptions& options) {
  constexpr std::string_view profile_label = "ICCRGBG1012";
  GifReader reader(file);
  Image image{.format = ImageFormat::Gif};
  std::optional<std::uint8_t> transparent;
  std::size_t frames = 0;
  for (GifRecordType type = reader.next_record(); type != TERMINATE_RECORD_TYPE; type = reader.next_record()) {
    if (type == EXTENSION_RECORD_TYPE) {
      const auto [label, data] = reader.read_extension();
      if (label == GRAPHICS_EXT_FUNC_CODE && data.size() >= 4 && (data[0] & 1) != 0) transparent = data[3];
      if (label == APPLICATION_EXT_FUNC_CODE && starts_with(data, profile_label))
        image.metadata.icc = to_bytes(ByteView(data).subspan(profile_label.size()));
    } else if (frames++ == 0) {
      read_first_frame(reader, transparent, file, image, options);
    } else {
      reader.skip_image();
    }
  }
  if (frames == 0) fail("damaged GIF: it holds no image");
  image.note_unread(frames, "frames");
  return image;
}

}  // namespace gpuc
