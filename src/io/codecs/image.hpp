#pragma once

#include <array>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "array/array.hpp"
#include "base/checked.hpp"
#include "io/codecs/yuv_frame.hpp"
#include "io/colour/colour_space.hpp"
#include "io/metadata/metadata.hpp"

namespace gpuc {

/// The value is the number of bits. 32 is float.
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

// A picture's pixels are an Array of height x width x channels.

inline DType dtype_of(Depth depth) {
  return depth == Depth::U8 ? DType::U8 : depth == Depth::U16 ? DType::U16 : DType::F32;
}

inline PixelLayout layout_of(const Array& pixels) {
  const Shape& shape = pixels.shape();
  return {shape.at(1), shape[0], shape.at(2), static_cast<Depth>(8 * size_of(pixels.dtype()))};
}

inline Shape pixel_shape(const PixelLayout& layout) { return {layout.height, layout.width, layout.channels}; }

/// Makes an array on the host. A caller can supply its own, so that a decoder writes into staging memory.
using PixelAllocator = std::function<Array(DType, Shape)>;

/// On the heap, if there is no allocator.
Array make_pixels(const PixelLayout& layout, const PixelAllocator& allocate = {});

/// The value of white.
template <class Sample>
constexpr double full_scale = std::is_floating_point_v<Sample> ? 1 : std::numeric_limits<Sample>::max();

/// Calls `work` with a span of the samples, in their own type.
template <class Work>
auto with_samples(const Array& pixels, const Work& work) {
  if (pixels.dtype() == DType::U8) return work(mutable_view_as<std::uint8_t>(pixels.bytes()));
  if (pixels.dtype() == DType::U16) return work(mutable_view_as<std::uint16_t>(pixels.bytes()));
  return work(mutable_view_as<float>(pixels.bytes()));
}

/// How a JPEG file was compressed, so that it can be written the same way.
struct JpegCoding {
  struct Component {
    std::array<unsigned, 64> quantisation{};
    int across = 1;
    int down = 1;
  };
  std::array<Component, 3> components;
  bool has_quantisation = true;  ///< Its tables suit only a picture of the same size.
  bool has_sampling = false;     ///< Only YCbCr's factors mean anything for the YCbCr that we write.
};

enum class ImageFormat {
  Png,
  Jpeg,
  Tiff,
  WebP,
  Pnm,
  Pbm,
  Pgm,
  Ppm,
  Pam,
  Pfm,
  Bmp,
  Tga,
  Gif,
  Hdr,
  Npy,
  Raw,
  Heif,
  Avif,
  Jxl,
  Y4m
};

/// A palette picture as its file stores it.
struct IndexedPixels {
  using Colour = std::array<std::uint8_t, 4>;  ///< RGBA.

  Array indices;                ///< Height x width, of u8 or u16.
  std::vector<Colour> palette;  ///< TGA's is not kept.

  /// As RGB or RGBA. An index past the palette's end is black.
  Array expand(std::size_t channels, const PixelAllocator& allocate) const;
};

/// The pixels of a raster that hold no measurement.
struct NoData {
  double marker = 0;        ///< What their samples hold.
  std::vector<bool> cells;  ///< Set for each of them, in the order of the pixels.
};

/// A frame's place in its animation.
struct FrameTiming {
  static constexpr std::size_t for_ever = 0;

  std::size_t index = 0;
  std::size_t count = 1;
  std::size_t plays = for_ever;
  double delay_ms = 0;           ///< For how long it is shown.
  double shortest_delay_ms = 0;  ///< Of all the frames; see shorter_delay().

  bool is_last() const { return index + 1 == count; }
};

/// A picture's samples, with what they mean and what its file says of them.
/// Copies share the pixels, as an Array's do, and each has its own metadata.
struct Image {
  Array pixels;  ///< CMYK has four channels, or five with alpha.
  Metadata metadata;
  ImageFormat format = ImageFormat::Raw;
  ColourSpace colour;
  bool lossless = false;  ///< Set for WebP, AVIF and JPEG XL, which can be either.
  std::optional<JpegCoding> jpeg;
  std::optional<Subsampling> subsampling;  ///< Set for lossy AVIF that has more chroma than 4:2:0.
  /// Set for a frame of video. Those that are read have deferred pixels, which convert its planes.
  std::optional<YuvFrame> yuv;
  std::size_t frames = 1;             ///< Or pages, in its file.
  std::optional<FrameTiming> timing;  ///< Set if it is being read or written as one frame of an animation.

  /// The stored value that became white, if that was not the most that the depth holds.
  std::optional<double> maximum;
  /// Signed integers and those of 32 bits or more, which `pixels` only approximates; see integer_samples.hpp. The
  /// encoders for TIFF and .npy write these in its place.
  std::shared_ptr<const Array> integers;
  /// 64-bit floats, which `pixels` only approximates. The encoders for TIFF and .npy write these in its place.
  std::shared_ptr<const Array> doubles;
  /// Set for a palette picture, whose colours are in `pixels`. The PNG encoder writes this in their place.
  std::shared_ptr<const IndexedPixels> indexed;
  bool has_key_colour = false;            ///< Its alpha is not stored, but comes from one colour that is transparent.
  std::shared_ptr<const NoData> no_data;  ///< Null if every pixel has data.
  /// Set for a TIFF whose bands do not fit a picture: they are too many, in another order, or of 64-bit floats.
  bool needs_array = false;
  bool has_unread_bands = false;

  /// What the file holds and this does not, each to follow "it would lose".
  std::vector<std::string> omissions;
  std::vector<std::string> warnings;

  PixelLayout layout() const { return layout_of(pixels); }

  /// Notes, with a warning, that only the first `used` of the file's frames, pages or bands were read.
  void note_unread(std::size_t count, std::string_view things, std::size_t used = 1);
  /// The same for frames or pages, of which it is one. There is no warning if the user chose that.
  void note_frames(std::size_t count, std::string_view things, bool was_chosen = false);
  /// Notes what follows the picture in its file, unless that is only padding.
  void note_trailer(ByteView trailer);
  /// Notes how many bytes of other programs' chunks or segments were passed over, unless they are too few to matter.
  void note_foreign_data(std::size_t bytes);
};

/// Makes a frame of an animation into a still picture, and notes that the other frames were not read.
Image as_still(Image frame, bool was_chosen = false);

/// Whether the bytes are all filler: 0, 0xff, spaces or line ends.
bool is_padding(ByteView bytes);

}  // namespace gpuc
