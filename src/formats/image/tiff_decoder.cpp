#include <algorithm>
#include <limits>

#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "formats/convert.hpp"
#include "formats/image/codec.hpp"
#include "formats/image/tiff_layout.hpp"
#include "formats/metadata/exif.hpp"

namespace gpuc {
namespace {

// What the samples mean.
struct Structure : TiffLayout {
  explicit Structure(const TiffFile& tiff) : TiffLayout(tiff) {
    std::uint16_t count = 0;
    const std::uint16_t* extras = nullptr;
    if (TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &extras) == 1 && count > 0) extra = extras[0];
  }

  bool is_grey() const { return photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE; }
  bool is_cmyk() const { return photometric == PHOTOMETRIC_SEPARATED; }
  bool is_indexed() const { return photometric == PHOTOMETRIC_PALETTE; }
  bool is_float() const { return sample_format == SAMPLEFORMAT_IEEEFP; }
  std::size_t colours() const { return is_grey() || is_indexed() ? 1 : is_cmyk() ? 4 : 3; }
  Depth depth() const { return is_float() ? Depth::F32 : bits > 8 ? Depth::U16 : Depth::U8; }
  bool has_alpha() const {
    return !is_cmyk() && bands > colours() && (extra != EXTRASAMPLE_UNSPECIFIED || bands == colours() + 1);
  }

  // Whether the samples mean what ours do, or index a palette.
  bool is_plain() const {
    return bands >= colours() && (is_grey() || is_cmyk() || is_indexed() || photometric == PHOTOMETRIC_RGB);
  }

  void require_known_samples() const {
    if (is_float()) {
      if ((bits == 16 || bits == 32 || bits == 64) && is_plain() && !is_cmyk() && !is_indexed()) return;
      fail("TIFF of {}-bit floats is not supported, at least in this colour space", bits);
    }
    if (sample_format != SAMPLEFORMAT_UINT && sample_format != SAMPLEFORMAT_VOID) {
      fail("TIFF of signed or complex numbers is not supported");
    }
    if (bits > 16 && (bits != 32 || is_indexed())) fail("TIFF of {}-bit integers is not supported", bits);
  }

  std::uint16_t extra = EXTRASAMPLE_UNSPECIFIED;
};

// libtiff gives 32-bit samples in the host's order, and packs the narrower ones from the high bit down.
template <class Sample>
void scale_integers(ByteView row, std::size_t bits, std::span<Sample> samples) {
  if (bits == 0) fail("its samples have no bits");
  const std::uint64_t top = (std::uint64_t{1} << bits) - 1;
  std::uint64_t window = 0;
  std::size_t held = 0;
  for (std::size_t i = 0, next = 0; i < samples.size(); ++i) {
    for (; held < bits; held += 8) window = window << 8 | row[next++];
    held -= bits;
    const std::uint64_t value = bits == 32 ? view_as<std::uint32_t>(row)[i] : window >> held & top;
    samples[i] = static_cast<Sample>((value * std::numeric_limits<Sample>::max() + top / 2) / top);
  }
}

// A stored row of a block, at the nearest depth that we have.
ByteView at_own_depth(ByteView row, const Structure& structure, Bytes& scratch) {
  const std::size_t count = structure.row_samples();
  const auto bits = static_cast<std::size_t>(structure.depth());
  if (structure.bits == bits) return row;
  scratch.resize(count * bits / 8);
  if (structure.is_float()) {
    Array floats(structure.bits == 16 ? DType::F16 : DType::F64, {count});
    std::ranges::copy(row, floats.bytes().begin());
    floats = to_f32(std::move(floats));
    std::ranges::copy(floats.bytes(), scratch.begin());
  } else if (bits == 8) {
    scale_integers(row, structure.bits, MutableBytes(scratch));
  } else {
    scale_integers(row, structure.bits, mutable_view_as<std::uint16_t>(scratch));
  }
  return scratch;
}

void read_blocks(const TiffFile& tiff, const Structure& structure, const Pixels& pixels, const DecodeOptions& options) {
  const PixelLayout& layout = pixels.layout;
  options.check_size(structure.block_width, structure.block_height);
  const std::size_t stored = (structure.planar ? 1 : structure.bands) * layout.sample_bytes();
  const std::size_t copied = structure.planar ? layout.sample_bytes() : layout.pixel_bytes();
  const std::size_t row_bytes = structure.row_bytes();
  HostBuffer block(row_bytes * structure.block_height);
  Bytes scratch;
  const auto copy_block = [&](std::size_t left, std::size_t top, std::size_t plane) {
    structure.read_block(tiff, structure.index_of(left, top, plane), block.bytes());
    const std::size_t across = std::min(structure.block_width, layout.width - left);
    const std::size_t run = stored == layout.pixel_bytes() && stored == copied ? across : 1;
    for (std::size_t y = 0; y < std::min(structure.block_height, layout.height - top); ++y) {
      const ByteView from = at_own_depth(block.bytes().subspan(y * row_bytes, row_bytes), structure, scratch);
      const MutableBytes row = pixels.row(top + y).subspan(left * layout.pixel_bytes() + plane * layout.sample_bytes());
      for (std::size_t x = 0; x < across; x += run)
        std::copy_n(&from[x * stored], run * copied, &row[x * layout.pixel_bytes()]);
    }
  };
  for (std::size_t plane = 0; plane < (structure.planar ? layout.channels : 1); ++plane) {
    for (std::size_t top = 0; top < layout.height; top += structure.block_height) {
      for (std::size_t left = 0; left < layout.width; left += structure.block_width) copy_block(left, top, plane);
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

// The indices come scaled to their depth, like any other sample.
template <class Sample>
Pixels look_up_colours(const TiffFile& tiff, std::size_t bits, const Pixels& indices, const DecodeOptions& options) {
  std::array<const std::uint16_t*, 3> map{};
  tiff.check(TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) == 1);
  constexpr std::size_t full = std::numeric_limits<Sample>::max();
  const std::size_t last = (std::size_t{1} << bits) - 1;
  // Some old writers fill the map with 8-bit values.
  const bool wide = std::ranges::any_of(
      map, [&](const std::uint16_t* channel) { return *std::max_element(channel, channel + last + 1) > 0xff; });

  const PixelLayout& layout = indices.layout;
  Pixels pixels = options.make_pixels({layout.width, layout.height, layout.channels + 2});
  const std::span<const Sample> samples = view_as<Sample>(indices.bytes());
  auto out = pixels.bytes().begin();
  for (std::size_t i = 0; i < samples.size(); i += layout.channels) {
    const std::size_t index = (samples[i] * last + full / 2) / full;
    for (const std::uint16_t* channel : map) *out++ = static_cast<std::uint8_t>(channel[index] >> (wide ? 8 : 0));
    if (layout.has_alpha()) *out++ = static_cast<std::uint8_t>(samples[i + 1] / (full / 0xff));
  }
  return pixels;
}

Pixels read_plain(const TiffFile& tiff, const Structure& structure, const DecodeOptions& options) {
  Depth depth = structure.depth();
  Pixels pixels = options.make_pixels(
      {structure.width, structure.height, structure.colours() + (structure.has_alpha() ? 1 : 0), depth});
  read_blocks(tiff, structure, pixels, options);
  if (structure.is_indexed()) {
    const auto look_up = depth == Depth::U8 ? look_up_colours<std::uint8_t> : look_up_colours<std::uint16_t>;
    pixels = look_up(tiff, structure.bits, pixels, options);
    depth = Depth::U8;
  }
  const bool inverted = structure.photometric == PHOTOMETRIC_MINISWHITE;
  const bool premultiplied = structure.has_alpha() && structure.extra == EXTRASAMPLE_ASSOCALPHA;
  if (inverted || premultiplied) {
    (depth == Depth::U8    ? normalise<std::uint8_t>
     : depth == Depth::U16 ? normalise<std::uint16_t>
                           : normalise<float>)(pixels, inverted, premultiplied);
  }
  return pixels;
}

// YCbCr and Lab, through libtiff's own conversion.
Pixels read_converted(const TiffFile& tiff, const Structure& structure, const DecodeOptions& options) {
  Pixels pixels = options.make_pixels({structure.width, structure.height, 3});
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
  structure.require_known_samples();
  Image image{
      .pixels = structure.is_plain() ? read_plain(tiff, structure, options) : read_converted(tiff, structure, options),
      .metadata = read_metadata(tiff, file),
      .format = ImageFormat::Tiff,
      .cmyk = structure.is_plain() && structure.is_cmyk()};
  if (structure.bands > image.pixels.layout.channels) {
    image.warnings.push_back(
        fmt::format("it has {} bands; only the first {} are used", structure.bands, image.pixels.layout.channels));
  }
  const std::size_t pages = tiff.count_pages();
  if (pages > 1) image.warnings.push_back(fmt::format("it has {} pages; only the first is used", pages));
  return image;
}

}  // namespace gpuc
