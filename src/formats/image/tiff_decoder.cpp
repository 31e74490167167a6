#include <algorithm>
#include <limits>

#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "formats/image/codec.hpp"
#include "formats/image/libtiff.hpp"
#include "formats/metadata/exif.hpp"

namespace gpuc {
namespace {

struct Structure {
  explicit Structure(const TiffFile& tiff)
      : width(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH).value_or(0)),
        height(tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH).value_or(0)),
        samples(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL).value_or(1)),
        bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE).value_or(1)),
        sample_format(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT).value_or(SAMPLEFORMAT_UINT)),
        photometric(tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC).value_or(PHOTOMETRIC_MINISBLACK)),
        planar(tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    std::uint16_t count = 0;
    const std::uint16_t* extras = nullptr;
    if (TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &extras) == 1 && count > 0) extra = extras[0];
  }

  bool is_grey() const { return photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE; }
  bool is_cmyk() const { return photometric == PHOTOMETRIC_SEPARATED; }
  std::size_t colours() const { return is_grey() ? 1 : is_cmyk() ? 4 : 3; }
  bool has_alpha() const {
    return !is_cmyk() && samples > colours() && (extra != EXTRASAMPLE_UNSPECIFIED || samples == colours() + 1);
  }

  // Whether the samples can be copied as they are.
  bool is_plain() const {
    const bool typed = sample_format == SAMPLEFORMAT_IEEEFP ? bits == 32 && !is_cmyk() : bits == 8 || bits == 16;
    return typed && samples >= colours() && (is_grey() || is_cmyk() || photometric == PHOTOMETRIC_RGB);
  }

  std::size_t width;
  std::size_t height;
  std::size_t samples;
  std::size_t bits;
  std::uint16_t sample_format;
  std::uint16_t photometric;
  bool planar;
  std::uint16_t extra = EXTRASAMPLE_UNSPECIFIED;
};

// Strips are tiles as wide as the picture.
void read_blocks(const TiffFile& tiff, const Structure& structure, const Pixels& pixels, const DecodeOptions& options) {
  const PixelLayout& layout = pixels.layout;
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const std::size_t width = tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH).value_or(0) : layout.width;
  const std::size_t rows = tiff.field<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP).value_or(0);
  const std::size_t height = tiled ? rows : std::min(rows, layout.height);
  options.check_size(width, height);
  const std::size_t stored = (structure.planar ? 1 : structure.samples) * layout.sample_bytes();
  const std::size_t copied = structure.planar ? layout.sample_bytes() : layout.pixel_bytes();
  HostBuffer block(checked_product(width, height, stored));

  std::uint32_t index = 0;
  for (std::size_t plane = 0; plane < (structure.planar ? layout.channels : 1); ++plane) {
    for (std::size_t top = 0; top < layout.height; top += height) {
      for (std::size_t left = 0; left < layout.width; left += width) {
        const std::size_t down = std::min(height, layout.height - top);
        const auto wanted = narrow<tmsize_t>(width * (tiled ? height : down) * stored);
        tiff.check((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff.get(), index++, block.bytes().data(),
                                                                        wanted) == wanted);
        const std::size_t across = std::min(width, layout.width - left);
        const std::size_t run = stored == layout.pixel_bytes() && stored == copied ? across : 1;
        for (std::size_t y = 0; y < down; ++y) {
          const MutableBytes row =
              pixels.row(top + y).subspan(left * layout.pixel_bytes() + plane * layout.sample_bytes());
          for (std::size_t x = 0; x < across; x += run) {
            std::copy_n(&block.bytes()[(y * width + x) * stored], run * copied, &row[x * layout.pixel_bytes()]);
          }
        }
      }
    }
  }
}

template <class Sample>
void normalise(const Pixels& pixels, bool inverted, bool premultiplied) {
  constexpr bool is_float = std::is_floating_point_v<Sample>;
  constexpr double full = is_float ? 1 : std::numeric_limits<Sample>::max();
  const std::size_t channels = pixels.layout.channels;
  const std::span<Sample> samples = mutable_view_as<Sample>(pixels.bytes());
  for (std::size_t first = 0; first < samples.size(); first += channels) {
    const double alpha = samples[first + channels - 1];
    for (std::size_t i = first; i < first + channels - (pixels.layout.has_alpha() ? 1 : 0); ++i) {
      double value = inverted ? full - samples[i] : samples[i];
      if (premultiplied && alpha > 0) value *= full / alpha;
      samples[i] = static_cast<Sample>(is_float ? value : std::min(value + 0.5, full));
    }
  }
}

Pixels read_plain(const TiffFile& tiff, const Structure& structure, const DecodeOptions& options) {
  const auto depth = static_cast<Depth>(structure.bits);
  Pixels pixels = options.make_pixels(
      {structure.width, structure.height, structure.colours() + (structure.has_alpha() ? 1 : 0), depth});
  read_blocks(tiff, structure, pixels, options);
  const bool inverted = structure.photometric == PHOTOMETRIC_MINISWHITE;
  const bool premultiplied = structure.has_alpha() && structure.extra == EXTRASAMPLE_ASSOCALPHA;
  if (inverted || premultiplied) {
    (depth == Depth::U8    ? normalise<std::uint8_t>
     : depth == Depth::U16 ? normalise<std::uint16_t>
                           : normalise<float>)(pixels, inverted, premultiplied);
  }
  return pixels;
}

// Palettes, bitmaps, YCbCr and Lab, through libtiff's own conversion.
Pixels read_converted(const TiffFile& tiff, const Structure& structure, const DecodeOptions& options) {
  Pixels pixels = options.make_pixels({structure.width, structure.height, structure.is_grey() ? 1U : 3U});
  HostBuffer buffer(checked_product(structure.width, structure.height, sizeof(std::uint32_t)));
  const std::span<std::uint32_t> packed = mutable_view_as<std::uint32_t>(buffer.bytes());
  // Asking for the file's own orientation leaves the pixels as stored.
  const int orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION).value_or(ORIENTATION_TOPLEFT);
  tiff.check(TIFFReadRGBAImageOriented(tiff.get(), narrow<std::uint32_t>(structure.width),
                                       narrow<std::uint32_t>(structure.height), packed.data(), orientation, 1) == 1);
  auto out = pixels.bytes().begin();
  for (const std::uint32_t pixel : packed) {
    for (std::size_t channel = 0; channel < pixels.layout.channels; ++channel)
      *out++ = static_cast<std::uint8_t>(pixel >> 8 * channel);
  }
  return pixels;
}

Bytes blob(const TiffFile& tiff, std::uint32_t tag) {
  std::uint32_t size = 0;
  const std::uint8_t* data = nullptr;
  return TIFFGetField(tiff.get(), tag, &size, &data) == 1 ? to_bytes({data, size}) : Bytes();
}

Metadata read_metadata(const TiffFile& tiff, ByteView file) {
  Metadata metadata{.icc = blob(tiff, TIFFTAG_ICCPROFILE), .xmp = std::string(text_of(blob(tiff, TIFFTAG_XMLPACKET)))};
  Exif exif = Exif::parse(file).value_or(Exif());  // BigTIFF does not parse.
  if (exif.main.contains(exif_tag::iptc)) metadata.iptc = exif.main[exif_tag::iptc].value;
  exif.drop_storage_tags();
  const std::uint16_t orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION).value_or(ORIENTATION_TOPLEFT);
  if (orientation != ORIENTATION_TOPLEFT) exif.set_integer(exif.main, exif_tag::orientation, orientation);
  if (!exif.empty()) metadata.exif = exif.serialise();

  const std::optional unit = tiff.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  const double scale = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
  const double across = tiff.field<float>(TIFFTAG_XRESOLUTION).value_or(0) * scale;
  const double down = tiff.field<float>(TIFFTAG_YRESOLUTION).value_or(0) * scale;
  if (unit != RESUNIT_NONE && across > 0 && down > 0) metadata.dots_per_inch = {across, down};
  return metadata;
}

}  // namespace

Image decode_tiff(ByteView file, const DecodeOptions& options) {
  const TiffFile tiff(file);
  const Structure structure(tiff);
  const bool is_float = structure.sample_format == SAMPLEFORMAT_IEEEFP;
  if (structure.sample_format == SAMPLEFORMAT_INT || (!structure.is_plain() && (is_float || structure.bits > 16))) {
    fail("TIFF of {}-bit {} is not supported", structure.bits,
         is_float                                      ? "floats"
         : structure.sample_format == SAMPLEFORMAT_INT ? "signed integers"
                                                       : "integers");
  }
  Image image{
      .pixels = structure.is_plain() ? read_plain(tiff, structure, options) : read_converted(tiff, structure, options),
      .metadata = read_metadata(tiff, file),
      .format = ImageFormat::Tiff,
      .cmyk = structure.is_plain() && structure.is_cmyk()};
  if (structure.samples > image.pixels.layout.channels) {
    image.warnings.push_back(
        fmt::format("it has {} bands; only the first {} are used", structure.samples, image.pixels.layout.channels));
  }
  std::size_t pages = 1;
  for (; TIFFLastDirectory(tiff.get()) == 0; ++pages) tiff.check(TIFFReadDirectory(tiff.get()) == 1);
  if (pages > 1) image.warnings.push_back(fmt::format("it has {} pages; only the first is used", pages));
  return image;
}

}  // namespace gpuc
