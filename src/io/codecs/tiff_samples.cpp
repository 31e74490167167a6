#include "io/codecs/tiff_samples.hpp"

#include <algorithm>
#include <limits>

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/double_samples.hpp"
#include "io/codecs/integer_samples.hpp"
#include "io/codecs/tiff_reader.hpp"
#include "io/metadata/gdal_tags.hpp"

namespace gpuc {
namespace {

bool has_floats(const TiffLayout& layout) { return layout.sample_format == SAMPLEFORMAT_IEEEFP; }

Depth nearest_depth(const TiffLayout& layout) {
  if (has_floats(layout)) return Depth::F32;
  return layout.bits > 8 ? Depth::U16 : Depth::U8;
}

// Lab says by its photometric which samples are signed.
bool has_signed_integers(const TiffBands& bands) {
  return bands.sample_format == SAMPLEFORMAT_INT && bands.model != ColourModel::Lab;
}

// Whether its samples are integers that pixels cannot hold as they are; see integer_samples.hpp.
bool has_wide_or_signed_integers(const TiffBands& bands) {
  return !has_floats(bands) && (has_signed_integers(bands) || bands.bits > 16);
}

// Nothing if no DType has that many bits.
std::optional<DType> integer_type_of(const TiffBands& bands) {
  return dtype_named(fmt::format("{}{}", has_signed_integers(bands) ? 'i' : 'u', bands.bits));
}

bool has_doubles(const TiffBands& bands) { return has_floats(bands) && bands.bits == 64; }

// Image::integers and Image::doubles hold nothing else.
bool is_plain_grey_or_rgb(const TiffBands& bands) {
  return bands.model == ColourModel::Rgb && bands.photometric != PHOTOMETRIC_PALETTE &&
         !bands.needs_libtiff_conversion && !bands.premultiplied;
}

bool is_read_as_integers(const TiffBands& bands) {
  return has_wide_or_signed_integers(bands) && integer_type_of(bands) && is_plain_grey_or_rgb(bands);
}

bool is_read_as_doubles(const TiffBands& bands) {
  return has_doubles(bands) && is_plain_grey_or_rgb(bands) && bands.photometric != PHOTOMETRIC_MINISWHITE;
}

// Stretches narrow integers to the full scale of their type.
template <class Sample>
void scale_integers(std::size_t bits, std::span<Sample> samples) {
  const std::uint32_t top = (1U << bits) - 1;
  for (Sample& sample : samples)
    sample = static_cast<Sample>((sample * std::uint32_t{std::numeric_limits<Sample>::max()} + top / 2) / top);
}

// Interleaves the bands that are used, in samples of `size` bytes. Floats of another size become f32.
void read_used_bands(const TiffFile& tiff, const TiffBands& bands, std::size_t size, MutableBytes into) {
  const std::size_t pixel_size = bands.used() * size;
  const std::size_t stride = (bands.planar ? 1 : bands.bands) * size;
  const auto band_for = [&](std::size_t channel) {
    return channel < bands.colours ? bands.colour_bands.at(channel) : *bands.alpha_band;
  };
  const bool is_as_stored = stride == pixel_size && std::ranges::is_sorted(bands.colour_bands);
  for (std::size_t plane = 0; plane < (bands.planar ? bands.used() : 1); ++plane) {
    const Array values = tiff_values(tiff, bands, bands.planar ? std::optional(band_for(plane)) : std::nullopt);
    if (is_as_stored && size_of(values.dtype()) == size) {
      values.read(0, into);
      break;
    }
    const Array stored(values.dtype(), {element_count(values.shape()) / bands.height});
    for (std::size_t y = 0; y < bands.height; ++y) {
      values.read(y * stored.shape()[0], stored.bytes());
      const Array row = has_floats(bands) && size == sizeof(float) ? to_f32(stored) : stored;
      const ByteView from = row.bytes();
      const MutableBytes to = into.subspan(y * bands.width * pixel_size);
      for (std::size_t channel = plane; channel < (bands.planar ? plane + 1 : bands.used()); ++channel) {
        const std::size_t first = bands.planar ? 0 : band_for(channel) * size;
        for (std::size_t x = 0; x < bands.width; ++x)
          std::copy_n(&from[first + x * stride], size, &to[x * pixel_size + channel * size]);
      }
    }
  }
  if (bands.bits < 8) scale_integers(bands.bits, into);
  if (bands.bits > 8 && bands.bits < 16) scale_integers(bands.bits, mutable_view_as<std::uint16_t>(into));
}

// For grey whose least value is white. In integers of any type, that is to flip every bit.
void invert_grey(const TiffBands& bands, std::size_t size, MutableBytes samples) {
  for (std::size_t at = 0; at < samples.size(); at += bands.used() * size) {
    const MutableBytes grey = samples.subspan(at, size);
    if (has_floats(bands)) {
      mutable_view_as<float>(grey)[0] = 1 - view_as<float>(grey)[0];
    } else {
      for (std::uint8_t& byte : grey) byte = static_cast<std::uint8_t>(~byte);
    }
  }
}

// CIELAB has a* and b* signed. ICCLAB has them as we do, but at 16 bits its L* ends at 0xff00.
void normalise_lab(const TiffBands& bands, const Array& pixels) {
  with_samples(pixels, [&]<class Sample>(std::span<Sample> samples) {
    if constexpr (std::integral<Sample>) {
      constexpr unsigned full = std::numeric_limits<Sample>::max();
      for (std::size_t first = 0; first < samples.size(); first += bands.used()) {
        if (bands.photometric == PHOTOMETRIC_CIELAB) {
          for (Sample& opponent : samples.subspan(first + 1, bands.colours - 1)) opponent ^= Sample{full / 2 + 1};
        } else if (sizeof(Sample) == 2) {
          samples[first] = static_cast<Sample>(std::min(samples[first] * full / 0xff00, full));
        }
      }
    }
  });
}

std::vector<IndexedPixels::Colour> read_colour_map(const TiffFile& tiff, std::size_t bits) {
  std::array<const std::uint16_t*, 3> map{};
  tiff.check(TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) == 1);
  std::vector<IndexedPixels::Colour> palette(std::size_t{1} << bits, {0, 0, 0, 0xff});
  // Some old writers fill the map with 8-bit values.
  const bool wide = std::ranges::any_of(
      map, [&](const std::uint16_t* channel) { return *std::max_element(channel, channel + palette.size()) > 0xff; });
  for (std::size_t i = 0; i < palette.size(); ++i) {
    for (std::size_t channel = 0; channel < map.size(); ++channel)
      palette[i].at(channel) = static_cast<std::uint8_t>(map.at(channel)[i] >> (wide ? 8 : 0));
  }
  return palette;
}

// The image has indices for pixels so far, scaled to their depth like any other sample.
template <class Sample>
void look_up_colours(const TiffFile& tiff, std::size_t bits, Image& image, const DecodeOptions& options) {
  constexpr std::size_t full = std::numeric_limits<Sample>::max();
  const Array stored = image.pixels;
  const PixelLayout& layout = layout_of(stored);
  const std::span<const Sample> samples = view_as<Sample>(stored.bytes());
  IndexedPixels indexed{Array(dtype_of<Sample>(), {layout.height, layout.width}), read_colour_map(tiff, bits)};
  const std::span<Sample> indices = indexed.indices.values<Sample>();
  for (std::size_t i = 0; i < indices.size(); ++i)
    indices[i] = static_cast<Sample>((samples[i * layout.channels] * (indexed.palette.size() - 1) + full / 2) / full);
  image.pixels = indexed.expand(layout.channels + 2, options.allocate);
  for (std::size_t i = 0; layout.has_alpha() && i < indices.size(); ++i)
    image.pixels.bytes()[4 * i + 3] = static_cast<std::uint8_t>(samples[2 * i + 1] / (full / 0xff));
  image.indexed = std::make_shared<const IndexedPixels>(std::move(indexed));
}

// Through libtiff's own conversion.
Array read_converted(const TiffFile& tiff, const TiffLayout& layout, const DecodeOptions& options) {
  Array pixels = options.make_pixels({layout.width, layout.height, 3});
  HostBuffer buffer(checked_product(layout.width, layout.height, sizeof(std::uint32_t)));
  const std::span<std::uint32_t> packed = mutable_view_as<std::uint32_t>(buffer.bytes());
  // Asking for the file's own orientation leaves the pixels as stored.
  const int orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION).value_or(ORIENTATION_TOPLEFT);
  tiff.decode([&] {
    return TIFFReadRGBAImageOriented(tiff.get(), narrow<std::uint32_t>(layout.width),
                                     narrow<std::uint32_t>(layout.height), packed.data(), orientation, 1) == 1;
  });
  auto out = pixels.bytes().begin();
  for (const std::uint32_t pixel : packed) {
    for (std::size_t channel = 0; channel < layout_of(pixels).channels; ++channel)
      *out++ = static_cast<std::uint8_t>(pixel >> 8 * channel);
  }
  return pixels;
}

// Gives the image the layout that decoding would, with samples that cannot be read.
void describe_tiff_samples(const TiffBands& bands, const DecodeOptions& options, Image& image) {
  const auto refuse = [](std::size_t, MutableBytes) { fail("only its header has been read"); };
  const Shape shape{bands.height, bands.width, bands.used()};
  if (is_read_as_integers(bands))
    return set_integer_samples(image, Array::deferred(integer_type_of(bands).value(), shape, refuse), options);
  if (is_read_as_doubles(bands)) return set_double_samples(image, Array::deferred(DType::F64, shape, refuse), options);
  const bool has_palette = bands.photometric == PHOTOMETRIC_PALETTE;
  const Depth depth = has_palette || bands.needs_libtiff_conversion ? Depth::U8 : nearest_depth(bands);
  image.pixels = options.make_pixels({bands.width, bands.height, bands.used() + (has_palette ? 2 : 0), depth});
}

// Notes what a picture cannot hold of these bands, and an array can.
void note_unfit_bands(Image& image, const TiffBands& bands) {
  const bool is_reordered = !std::ranges::is_sorted(bands.colour_bands);
  if (has_doubles(bands) && !is_read_as_doubles(bands)) image.omissions.emplace_back(double_precision);
  image.note_unread(bands.bands, "bands", bands.used());
  if (is_reordered) image.omissions.emplace_back("the order of its bands");
  image.has_unread_bands = bands.bands > bands.used();
  image.needs_array = has_doubles(bands) || image.has_unread_bands || is_reordered;
}

}  // namespace

TiffBands::TiffBands(const TiffFile& tiff, const Exif& tags) : TiffLayout(tiff) {
  std::uint16_t extra_count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  if (photometric == PHOTOMETRIC_SEPARATED) {
    if (bands < 4 || tiff.field<std::uint16_t>(TIFFTAG_INKSET).value_or(INKSET_CMYK) != INKSET_CMYK)
      fail("TIFF of inks other than CMYK is not supported");
    model = ColourModel::Cmyk;
    colours = 4;
  } else if (photometric == PHOTOMETRIC_CIELAB || photometric == PHOTOMETRIC_ICCLAB) {
    model = ColourModel::Lab;
    colours = bands >= 3 ? 3 : 1;
  } else if (photometric == PHOTOMETRIC_ITULAB) {
    fail("TIFF in the Lab of colour fax is not supported");
  } else if (photometric != PHOTOMETRIC_MINISBLACK && photometric != PHOTOMETRIC_MINISWHITE &&
             photometric != PHOTOMETRIC_PALETTE && photometric != PHOTOMETRIC_MASK) {
    colours = 3;
    needs_libtiff_conversion = photometric != PHOTOMETRIC_RGB || bands < colours;
  }
  if (sample_format == SAMPLEFORMAT_COMPLEXINT || sample_format == SAMPLEFORMAT_COMPLEXIEEEFP)
    fail("TIFF of complex numbers is not supported");
  const bool takes_floats =
      model != ColourModel::Cmyk && photometric != PHOTOMETRIC_PALETTE && !needs_libtiff_conversion;
  if (has_floats(*this) && (!takes_floats || (bits != 16 && bits != 32 && bits != 64)))
    fail("TIFF of {}-bit floats is not supported, at least in this colour space", bits);
  if (needs_libtiff_conversion) return;

  // Satellite pictures often start with blue.
  const std::optional labelled = gdal_colour_bands(tags);
  const bool is_plain = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB;
  if (labelled && is_plain && std::ranges::max(*labelled) < bands) {
    colours = 3;
    colour_bands = {(*labelled)[0], (*labelled)[1], (*labelled)[2], bands};
  }

  // The tag describes the last bands. Old writers left it out of files with alpha.
  const bool lists_extras = tags.main.contains(TIFFTAG_EXTRASAMPLES) || !tiff.is_at_first_image();
  if (!lists_extras && bands == colours + 1) alpha_band = colours;
  for (std::size_t i = 0; i < extra_count && !alpha_band; ++i) {
    const std::size_t band = bands - extra_count + i;
    if (band < colours || (extras[i] != EXTRASAMPLE_ASSOCALPHA && extras[i] != EXTRASAMPLE_UNASSALPHA)) continue;
    alpha_band = band;
    premultiplied = extras[i] == EXTRASAMPLE_ASSOCALPHA && model != ColourModel::Lab;
  }
  if (alpha_band && gdal_denies_alpha(tags, *alpha_band)) {
    alpha_band.reset();
    premultiplied = false;
  }
}

Image read_tiff_samples(const TiffFile& tiff, const TiffBands& bands, const DecodeOptions& options) {
  Image image{.format = ImageFormat::Tiff, .colour = {bands.model}};
  options.check_size(bands.width, bands.height);
  note_unfit_bands(image, bands);
  if (options.header_only) {
    describe_tiff_samples(bands, options, image);
    return image;
  }
  if (bands.needs_libtiff_conversion) {
    image.pixels = read_converted(tiff, bands, options);
    if (bands.bits > 8) image.omissions.emplace_back("the precision and range of its samples");
    return image;
  }
  options.check_size(bands.block_width, bands.block_height);
  const auto read_into = [&](std::size_t sample_size, MutableBytes into) {
    read_used_bands(tiff, bands, sample_size, into);
    if (bands.photometric == PHOTOMETRIC_MINISWHITE) invert_grey(bands, sample_size, into);
  };
  if (has_wide_or_signed_integers(bands)) {
    const std::optional<DType> dtype = integer_type_of(bands);
    if (!dtype || !is_read_as_integers(bands)) {
      fail("TIFF of {}-bit {}integers is not supported{}", bands.bits, has_signed_integers(bands) ? "signed " : "",
           dtype ? " in this colour space" : "");
    }
    Array samples(*dtype, {bands.height, bands.width, bands.used()});
    read_into(size_of(*dtype), samples.bytes());
    set_integer_samples(image, std::move(samples), options);
    return image;
  }
  if (is_read_as_doubles(bands)) {
    Array samples(DType::F64, {bands.height, bands.width, bands.used()});
    read_into(sizeof(double), samples.bytes());
    set_double_samples(image, std::move(samples), options);
    return image;
  }

  const Depth depth = nearest_depth(bands);
  image.pixels = options.make_pixels({bands.width, bands.height, bands.used(), depth});
  read_into(image.layout().sample_bytes(), image.pixels.bytes());
  if (bands.photometric == PHOTOMETRIC_PALETTE) {
    const auto look_up = depth == Depth::U8 ? look_up_colours<std::uint8_t> : look_up_colours<std::uint16_t>;
    look_up(tiff, bands.bits, image, options);
  } else if (!has_floats(bands)) {
    image.maximum = (std::size_t{1} << bands.bits) - 1;
  }
  if (bands.model == ColourModel::Lab) normalise_lab(bands, image.pixels);
  if (bands.premultiplied) divide_by_alpha(image.pixels);
  return image;
}

}  // namespace gpuc
