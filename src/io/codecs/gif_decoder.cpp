#include <algorithm>

#include <gif_lib.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/animation.hpp"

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
    if (type != IMAGE_DESC_RECORD_TYPE) return type;
    check(DGifGetImageDesc(gif_));
    // giflib would keep a record of every frame.
    GifFreeSavedImages(gif_);
    gif_->ImageCount = 0;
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
    if (unread_.empty()) fail("damaged GIF: the file is cut short");
    fail("damaged GIF: {}", cause ? lower_case(cause) : "unknown error");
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

// What the extension before a frame says of it.
struct GifControl {
  std::optional<std::uint8_t> transparent;
  Canvas::Disposal disposal = Canvas::Disposal::Keep;
  double delay_ms = 100;

  // Browsers show a frame for 100 ms if its delay is less than 20.
  static GifControl from(ByteView data) {
    GifControl control;
    if ((data[0] & 1) != 0) control.transparent = data[3];
    const int disposal = data[0] >> 2 & 7;
    if (disposal == DISPOSE_BACKGROUND) control.disposal = Canvas::Disposal::Clear;
    if (disposal == DISPOSE_PREVIOUS || disposal == DISPOSE_PREVIOUS + 1) control.disposal = Canvas::Disposal::Restore;
    if (const int hundredths = data[1] + 256 * data[2]; std::cmp_greater_equal(10 * hundredths, least_gif_delay_ms))
      control.delay_ms = 10 * hundredths;
    return control;
  }
};

// Goes through a file's frames, and notes what it passes.
class GifCursor {
 public:
  explicit GifCursor(ByteView file) : reader_(file) {}

  // Stops before the next frame's pixels, which must then be read or skipped.
  std::optional<GifControl> next_frame() {
    GifControl control;
    for (GifRecordType type = reader_.next_record(); type != TERMINATE_RECORD_TYPE; type = reader_.next_record()) {
      if (type == IMAGE_DESC_RECORD_TYPE) return control;
      const auto [label, data] = reader_.read_extension();
      if (label == GRAPHICS_EXT_FUNC_CODE && data.size() >= 4) control = GifControl::from(data);
      if (label == APPLICATION_EXT_FUNC_CODE) note_application(data);
    }
    return std::nullopt;
  }

  const GifFileType& state() const { return reader_.state(); }
  Region region() const {
    const GifImageDesc& frame = state().Image;
    return {narrow<std::size_t>(frame.Left), narrow<std::size_t>(frame.Top), narrow<std::size_t>(frame.Width),
            narrow<std::size_t>(frame.Height)};
  }

  void skip_pixels() { reader_.skip_image(); }

  IndexedPixels read_pixels(const GifControl& control) {
    const ColorMapObject* map = state().Image.ColorMap ? state().Image.ColorMap : state().SColorMap;
    if (!map) fail("damaged GIF: a frame has no palette");
    IndexedPixels pixels{Array(DType::U8, {region().height, region().width}), std::vector<IndexedPixels::Colour>(256)};
    for (std::size_t i = 0; i < pixels.palette.size(); ++i) {
      const GifColorType colour = std::cmp_less(i, map->ColorCount) ? map->Colors[i] : GifColorType{};
      if (i != control.transparent) pixels.palette[i] = {colour.Red, colour.Green, colour.Blue, 0xff};
    }
    for (const std::size_t y : gif_rows(region().height, state().Image.Interlace))
      reader_.read_row(pixels.indices.row(y));
    return pixels;
  }

  Bytes icc;
  std::size_t plays = 1;

 private:
  void note_application(ByteView data) {
    constexpr std::size_t label_size = 11;
    if (starts_with(data, "ICCRGBG1012")) icc = to_bytes(data.subspan(label_size));
    const bool is_loop = starts_with(data, "NETSCAPE2.0") || starts_with(data, "ANIMEXTS1.0");
    if (!is_loop || data.size() < label_size + 3 || data[label_size] != 1) return;
    const std::size_t repeats = data[label_size + 1] + 256U * data[label_size + 2];
    plays = repeats == 0 ? FrameTiming::for_ever : repeats + 1;
  }

  GifReader reader_;
};

// As browsers show it: on a transparent canvas, which grows if the first frame does not fit.
class GifFrames final : public FrameReader {
 public:
  GifFrames(ByteView file, DecodeOptions options) : options_(std::move(options)), cursor_(file) {
    GifCursor ahead(file);
    for (; const std::optional<GifControl> control = ahead.next_frame(); ++count_) {
      if (count_ == 0) fit_canvas(ahead, *control, file);
      // What a later frame restores was opaque if the first frame was.
      shows_background_later_ |= control->disposal == Canvas::Disposal::Clear ||
                                 (count_ == 0 && control->disposal == Canvas::Disposal::Restore);
      shortest_delay_ms_ = shorter_delay(shortest_delay_ms_, control->delay_ms);
      ahead.skip_pixels();
    }
    if (count_ == 0) fail("damaged GIF: it holds no image");
    icc_ = std::move(ahead.icc);
    plays_ = ahead.plays;
  }

  std::size_t count() const override { return count_; }

  Image next() override { return compose(shows_background_later_); }

  // The first frame as a picture by itself. It has alpha only if that frame needs it, and keeps its palette indices.
  Image first_as_still() {
    if (!options_.header_only) return as_still(compose(false));
    const bool may_have_alpha = may_start_transparent_ || (count_ > 1 && shows_background_later_);
    Image image{.pixels = options_.make_pixels({layout_.width, layout_.height, may_have_alpha ? 4U : 3U}),
                .metadata = {.icc = icc_},
                .format = ImageFormat::Gif};
    image.note_frames(count_, "frames");
    return image;
  }

 private:
  void fit_canvas(const GifCursor& first, const GifControl& control, ByteView file) {
    constexpr std::size_t longest_string = 4096;
    const auto [left, top, width, height] = first.region();
    layout_ = {std::max(narrow<std::size_t>(first.state().SWidth), left + width),
               std::max(narrow<std::size_t>(first.state().SHeight), top + height), 4};
    options_.check_size(layout_.width, layout_.height);
    require_pixel_data("GIF", layout_.width, layout_.height, layout_.width * layout_.height / longest_string, file);
    if (width == 0 || height == 0) fail("damaged GIF: its first frame has no pixels");
    may_start_transparent_ = control.transparent || width < layout_.width || height < layout_.height;
  }

  Image compose(bool needs_alpha_later) {
    if (!canvas_) canvas_.emplace(layout_);
    const GifControl control = cursor_.next_frame().value();
    const Region region = cursor_.region();
    Image image{.metadata = {.icc = icc_}, .format = ImageFormat::Gif};
    if (region.width == 0 || region.height == 0) {
      cursor_.skip_pixels();
    } else {
      options_.check_size(region.width, region.height);
      const IndexedPixels patch = cursor_.read_pixels(control);
      canvas_->draw(patch.expand(4, {}), region.left, region.top, Canvas::Blend::Over, control.disposal);
      if (taken_ == 0 && !needs_alpha_later) image.indexed = on_whole_canvas(patch, region, control);
    }
    if (taken_ == 0) has_alpha_ = needs_alpha_later || !alpha_is_all(canvas_->pixels(), 1);
    image.pixels = canvas_->snapshot(has_alpha_, options_);
    if (count_ > 1) image.timing = {taken_, count_, plays_, control.delay_ms, shortest_delay_ms_};
    ++taken_;
    return image;
  }

  std::shared_ptr<const IndexedPixels> on_whole_canvas(const IndexedPixels& patch, const Region& region,
                                                       const GifControl& control) const {
    IndexedPixels whole{Array(DType::U8, {layout_.height, layout_.width}), patch.palette};
    const auto background = static_cast<std::uint8_t>(cursor_.state().SBackGroundColor);
    std::ranges::fill(whole.indices.bytes(), control.transparent.value_or(background));
    for (std::size_t y = 0; y < region.height; ++y)
      std::ranges::copy(patch.indices.row(y), &whole.indices.row(region.top + y)[region.left]);
    return std::make_shared<const IndexedPixels>(std::move(whole));
  }

  DecodeOptions options_;
  GifCursor cursor_;
  PixelLayout layout_;
  Bytes icc_;
  std::size_t count_ = 0;
  std::size_t plays_ = 1;
  double shortest_delay_ms_ = 0;
  bool may_start_transparent_ = false;
  bool shows_background_later_ = false;
  std::optional<Canvas> canvas_;
  bool has_alpha_ = false;
  std::size_t taken_ = 0;
};

}  // namespace

Image decode_gif(ByteView file, const DecodeOptions& options) { return GifFrames(file, options).first_as_still(); }

std::unique_ptr<FrameReader> gif_frames(ByteView file, const DecodeOptions& options) {
  auto reader = std::make_unique<GifFrames>(file, options);
  return reader->count() > 1 ? std::move(reader) : nullptr;
}

}  // namespace gpuc
