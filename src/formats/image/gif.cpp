#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "formats/image/stb.hpp"

namespace gpuc {
namespace {

void skip_palette(ByteReader& reader, std::uint8_t flags) {
  if (flags & 0x80) reader.take(std::size_t{6} << (flags & 7));
}

// stb stops after the first image, so it sees neither the others nor a cut among them.
std::size_t count_images(ByteView file) {
  ByteReader reader(file);
  skip_palette(reader, reader.take(13)[10]);
  std::size_t images = 0;
  for (auto block = reader.read<std::uint8_t>(); block != ';'; block = reader.read<std::uint8_t>()) {
    if (block == 0) continue;
    if (block != ',' && block != '!') fail("damaged GIF: no block at byte {}", reader.position() - 1);
    if (block == ',') {
      ++images;
      skip_palette(reader, reader.take(9).back());
    }
    reader.take(1);  // An image's code size, or an extension's label.
    while (!reader.take(reader.read<std::uint8_t>()).empty()) continue;
  }
  return images;
}

}  // namespace

Image decode_gif(ByteView file, const DecodeOptions& options) {
  const std::size_t images = count_images(file);
  if (images == 0) fail("damaged GIF: it holds no image");
  Image image = decode_with_stb(file, ImageFormat::Gif, options, true);
  if (images > 1) image.warnings.push_back(fmt::format("it has {} frames; only the first is used", images));
  return image;
}

}  // namespace gpuc
