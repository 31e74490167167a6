// stb reads and writes the pixels. The order of the columns and the extension area are left to this.

#include <algorithm>

#include "base/byte_reader.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/stb.hpp"

namespace gpuc {
namespace {

constexpr std::size_t tga_descriptor = 17;
constexpr std::uint8_t tga_alpha_bits = 0x0f;
constexpr std::uint8_t tga_right_to_left = 0x10;
constexpr std::uint8_t tga_top_down = 0x20;

void mirror(const Array& pixels) {
  const std::size_t size = layout_of(pixels).pixel_bytes();
  for (std::size_t y = 0; y < layout_of(pixels).height; ++y) {
    const MutableBytes row = pixels.row(y);
    std::ranges::reverse(row);
    for (std::size_t at = 0; at < row.size(); at += size) std::ranges::reverse(row.subspan(at, size));
  }
}

struct TgaExtension {
  enum class Alpha : std::uint8_t { None = 0, Ignored = 1, Undefined = 2, Straight = 3, Premultiplied = 4 };
  double gamma;
  Alpha alpha;
};

std::optional<TgaExtension> tga_extension(ByteView file) {
  constexpr std::size_t footer_size = 26;
  constexpr std::size_t area_size = 495;
  constexpr std::size_t gamma_offset = 478;
  if (file.size() < footer_size || !starts_with(file.last(footer_size).subspan(8), "TRUEVISION-XFILE")) return {};
  const std::size_t start = ByteReader(file.last(footer_size), std::endian::little).read<std::uint32_t>();
  if (start == 0 || start + area_size > file.size()) return {};
  ByteReader reader(file.subspan(start + gamma_offset), std::endian::little);
  const double numerator = reader.read<std::uint16_t>();
  const double denominator = reader.read<std::uint16_t>();
  return TgaExtension{denominator > 0 ? numerator / denominator : 0, TgaExtension::Alpha{file[start + area_size - 1]}};
}

// stb gives only the colours. It reads the indices if the file is relabelled as grey, with no colour map.
std::shared_ptr<const IndexedPixels> tga_indices(ByteView file, const DecodeOptions& options) {
  constexpr std::size_t header_size = 18;
  constexpr std::uint8_t mapped_to_grey = 2;
  if (file[1] != 1 || file[16] != 8) return nullptr;
  const std::size_t map_size =
      ByteReader(file.subspan(5), std::endian::little).read<std::uint16_t>() * ceil_div(file[7], 8);
  Bytes grey = to_bytes(file.first(header_size));
  grey[0] = grey[1] = 0;
  grey[2] |= mapped_to_grey;
  append(grey, file.subspan(std::min(header_size + file[0] + map_size, file.size())));
  const Array read = decode_with_stb(grey, ImageFormat::Tga, options).pixels;
  if ((file[tga_descriptor] & tga_right_to_left) != 0) mirror(read);
  IndexedPixels indexed{Array(DType::U8, {layout_of(read).height, layout_of(read).width}), {}};
  std::ranges::copy(read.bytes(), indexed.indices.bytes().begin());
  return std::make_shared<const IndexedPixels>(std::move(indexed));
}

}  // namespace

bool looks_like_tga(ByteView start) {
  if (start.size() < 18) return false;
  const int kind = start[2] & ~8;  // Less the bit for run-length coding.
  const int bits = start[16];
  const bool sized = (start[12] | start[13]) != 0 && (start[14] | start[15]) != 0;
  return start[1] == (kind == 1 ? 1 : 0) && kind >= 1 && kind <= 3 && sized &&
         (bits == 15 || (bits % 8 == 0 && bits >= 8 && bits <= 32));
}

Image decode_tga(ByteView file, const DecodeOptions& options) {
  using Alpha = TgaExtension::Alpha;
  Image image = decode_with_stb(file, ImageFormat::Tga, options);
  if (options.header_only) return image;
  if ((file[tga_descriptor] & tga_right_to_left) != 0) mirror(image.pixels);
  image.indexed = tga_indices(file, options);
  const std::optional<TgaExtension> extension = tga_extension(file);
  // The specification has 1 stand for "no correction", which is what most writers mean by it.
  if (const double gamma = extension ? extension->gamma : 1; gamma != 1)
    image.metadata.colorimetry = Colorimetry::with_gamma({}, {gamma, gamma, gamma});
  if (!image.layout().has_alpha()) return image;

  const Alpha meaning = extension ? extension->alpha : Alpha::Straight;
  if (meaning == Alpha::Premultiplied) divide_by_alpha(image.pixels);
  // Writers that have real alpha often forget to say so, and so a channel that is not declared goes only if blank.
  const bool is_declared = (file[tga_descriptor] & tga_alpha_bits) != 0 && meaning != Alpha::None;
  if (meaning == Alpha::Ignored || meaning == Alpha::Undefined || (!is_declared && alpha_is_all(image.pixels, 0))) {
    if (meaning == Alpha::Undefined) image.note_unread(image.layout().channels, "bands", image.layout().channels - 1);
    image.pixels = without_alpha(image.pixels, options);
  }
  return image;
}

void encode_tga(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  // stb writes from the bottom up, which ImageMagick 6 shows upside down. So it gets the rows reversed, and the header
  // is told.
  Bytes reversed;
  reversed.reserve(image.layout().bytes());
  for (std::size_t y = image.layout().height; y-- > 0;) append(reversed, image.pixels.row(y));
  Bytes file = tga_from_stb(image, reversed);
  file[tga_descriptor] |= tga_top_down;
  sink(file);
}

}  // namespace gpuc
