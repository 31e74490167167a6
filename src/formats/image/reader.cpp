#include "formats/image/reader.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "formats/image/unsupported.hpp"
#include "formats/npy.hpp"

namespace gpuc {
namespace {

using namespace std::string_view_literals;
using Decoder = Image (*)(ByteView, const DecodeOptions&);

constexpr std::array<Named<Decoder>, 10> signatures{{{"\xff\xd8\xff", decode_jpeg},
                                                     {"II*\0"sv, decode_tiff},
                                                     {"MM\0*"sv, decode_tiff},
                                                     {"II+\0"sv, decode_tiff},
                                                     {"MM\0+"sv, decode_tiff},
                                                     {"RIFF", decode_webp},
                                                     {"BM", decode_bmp},
                                                     {"GIF8", decode_gif},
                                                     {"#?RADIANCE", decode_hdr},
                                                     {"#?RGBE", decode_hdr}}};

constexpr std::size_t longest_signature = 18;

bool is_pnm(ByteView start) {
  return start.size() >= 2 && start[0] == 'P' &&
         "1234567Ff"sv.find(static_cast<char>(start[1])) != std::string_view::npos;
}

// Null if it has none of those signatures.
Decoder decoder_by_signature(ByteView start) {
  for (const auto& [signature, decoder] : signatures) {
    if (starts_with(start, signature)) return decoder;
  }
  return nullptr;
}

Decoder decoder_for(ByteView start, std::string_view name) {
  if (const Decoder decoder = decoder_by_signature(start)) return decoder;
  if (const std::optional<std::string> refusal = refusal_by_signature(start)) fail("{}", *refusal);
  if (const std::optional<std::string> refusal = refusal_by_extension(extension_of(name))) fail("{}", *refusal);
  if (looks_like_tga(start)) return decode_tga;
  fail("not a picture in a known format (PNG, JPEG, TIFF, WebP, PNM, BMP, TGA, GIF, HDR or .npy)");
}

ImageReader::Frame ready(Image image) {
  return [image = std::move(image)]() mutable { return std::move(image); };
}

ImageReader::Frame deferred(Decoder decode, Bytes file, const DecodeOptions& options) {
  return [decode, file = std::move(file), options] { return decode(file, options); };
}

}  // namespace

ImageReader::ImageReader(Input input, DecodeOptions options, std::optional<PixelLayout> raw)
    : input_(std::move(input)), options_(std::move(options)), raw_(raw) {}

std::optional<ImageReader::Frame> ImageReader::next() {
  std::optional<Frame> frame;
  try {
    frame = take_frame();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    std::string_view cause = error.what();
    if (cause.starts_with(name() + ": ")) cause.remove_prefix(name().size() + 2);
    fail("{}: {}", frame_name(), cause);
  }
  if (!frame) return std::nullopt;
  Frame named = [name = frame_name(), decode = *std::move(frame)] {
    return blaming(name, [&] {
      Image image = decode();
      image.colour = declared_colour_space(image);
      return image;
    });
  };
  ++count_;
  return named;
}

std::string ImageReader::frame_name() const {
  return count_ == 0 ? name() : fmt::format("{}: frame {}", name(), count_ + 1);
}

std::optional<ImageReader::Frame> ImageReader::take_frame() {
  if (count_ == 0 && input_.at_end()) fail("the file is empty");
  if (raw_) {
    if (input_.at_end()) return std::nullopt;
    Image image{.pixels = options_.make_pixels(*raw_)};
    input_.read(image.pixels.bytes());
    return ready(std::move(image));
  }
  if (count_ == 0) return take_first();

  // Anything else after a picture is padding or somebody's trailer, as other readers hold too.
  if (stream_ == ImageFormat::Png && starts_with(input_.peek(1), png_signature.substr(0, 1))) {
    const ByteView start = input_.peek(png_signature.size());
    if (png_signature.starts_with(text_of(start))) return deferred(decode_png, take_png(input_), options_);
  }
  if (stream_ == ImageFormat::Pnm) {
    while (!input_.at_end() && input_.peek(1)[0] <= ' ') input_.read(1);
    if (is_pnm(input_.peek(2))) return ready(read_pnm(input_, options_));
  }
  if (stream_ == ImageFormat::Npy && starts_with(input_.peek(npy_magic.size()), npy_magic)) {
    return ready(read_npy_image(input_, options_));
  }
  stream_.reset();
  return std::nullopt;
}

ImageReader::Frame ImageReader::take_first() {
  // An editor may have saved a text PNM file with a byte-order mark.
  if (input_.peek(1)[0] == 0xef && starts_with(input_.peek(4), "\xef\xbb\xbfP")) input_.read(3);
  if (is_pnm(input_.peek(2))) {
    stream_ = ImageFormat::Pnm;
    return ready(read_pnm(input_, options_));
  }
  const ByteView start = input_.peek(longest_signature);
  if (start.size() >= 4 && (starts_with(start.subspan(1), "PNG") || starts_with(start, png_signature.substr(0, 1)))) {
    stream_ = ImageFormat::Png;
    return deferred(decode_png, take_png(input_), options_);
  }
  if (starts_with(start, npy_magic)) {
    stream_ = ImageFormat::Npy;
    return ready(read_npy_image(input_, options_));
  }
  const Decoder decoder = decoder_for(start, name());
  Bytes file = input_.read_rest();
  if (const auto refusal = decoder == decode_tiff ? refusal_of_raw_tiff(file, name()) : std::nullopt)
    fail("{}", *refusal);
  return deferred(decoder, std::move(file), options_);
}

bool ImageReader::has_trailer() { return !is_padding(input_.read_rest()); }

bool looks_like_tiff(ByteView start) { return decoder_by_signature(start) == decode_tiff; }

// A table's headings may well start with BM or P1.
bool looks_like_picture(Input& input) {
  const ByteView start = input.peek(longest_signature);
  if (is_pnm(start)) {
    const std::string_view rest = text_of(start.subspan(2));
    const std::size_t next = rest.find_first_not_of(" \t\r\n");
    return next > 0 && next < rest.size() && "#0123456789WHDMT"sv.find(rest[next]) != std::string_view::npos;
  }
  if (starts_with(start, "BM")) return std::ranges::count(start, 0) > 0;
  return starts_with(start, png_signature) || looks_like_tga(start) || decoder_by_signature(start) != nullptr;
}

Shape shape_of(const PixelLayout& layout) {
  return layout.channels == 1 ? Shape{layout.height, layout.width}
                              : Shape{layout.height, layout.width, layout.channels};
}

DType dtype_of(Depth depth) { return depth == Depth::U8 ? DType::U8 : depth == Depth::U16 ? DType::U16 : DType::F32; }

Image read_image(Input input, const DecodeOptions& options) {
  return (*ImageReader(std::move(input), options).next())();
}

}  // namespace gpuc
