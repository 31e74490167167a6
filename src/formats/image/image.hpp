#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "base/checked.hpp"
#include "formats/metadata/metadata.hpp"

namespace gpuc {

/// The value is the number of bits. Integers are in the file's colour space; floats are linear light.
enum class Depth { U8 = 8, U16 = 16, F32 = 32 };

/// Pixels are dense rows from the top, with interleaved samples in the host's byte order.
struct PixelLayout {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 0;  ///< Grey, grey and alpha, RGB, or RGB and alpha. Alpha is not premultiplied.
  Depth depth = Depth::U8;

  bool has_alpha() const { return channels % 2 == 0; }
  bool has_colour() const { return channels >= 3; }
  std::size_t sample_bytes() const { return static_cast<std::size_t>(depth) / 8; }
  std::size_t pixel_bytes() const { return channels * sample_bytes(); }
  std::size_t row_bytes() const { return width * pixel_bytes(); }
  std::size_t bytes() const { return checked_product(width, height, pixel_bytes()); }
  bool operator==(const PixelLayout&) const = default;
};

/// Memory for pixels. A caller can supply its own kind, so that a decoder writes where a device can read.
class PixelStore {
 public:
  virtual ~PixelStore() = default;
  virtual MutableBytes bytes() = 0;
};

using PixelAllocator = std::function<std::shared_ptr<PixelStore>(std::size_t bytes)>;

std::shared_ptr<PixelStore> allocate_on_heap(std::size_t bytes);

/// Copies share their memory.
struct Pixels {
  Pixels() = default;
  explicit Pixels(const PixelLayout& shape, const PixelAllocator& allocate = allocate_on_heap)
      : layout(shape), store(allocate(shape.bytes())) {}

  MutableBytes bytes() const { return store->bytes(); }
  MutableBytes row(std::size_t y) const { return bytes().subspan(y * layout.row_bytes(), layout.row_bytes()); }

  PixelLayout layout;
  std::shared_ptr<PixelStore> store;
};

/// How a JPEG file was compressed, so that it can be written the same way.
struct JpegCoding {
  struct Component {
    std::array<unsigned, 64> quantisation{};
    int across = 1;
    int down = 1;
  };
  std::array<Component, 3> components;
  bool has_sampling = false;  ///< Only YCbCr's factors mean anything for the YCbCr that we write.
};

enum class ImageFormat { Png, Jpeg, Tiff, WebP, Pnm, Pbm, Pgm, Ppm, Pam, Bmp, Tga, Gif, Hdr, Npy, Raw };

struct Image {
  Pixels pixels;
  Metadata metadata;
  ImageFormat format = ImageFormat::Raw;
  bool cmyk = false;      ///< The four channels are amounts of ink, not RGB and alpha.
  bool lossless = false;  ///< Set for WebP, which can be either.
  std::optional<JpegCoding> jpeg;
  std::vector<std::string> warnings;
};

}  // namespace gpuc
