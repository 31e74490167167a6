#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/codecs/no_data.hpp"
#include "io/codecs/tiff_samples.hpp"
#include "io/gdal/reader.hpp"
#include "io/metadata/exif_colour.hpp"
#include "io/metadata/gdal_tags.hpp"

namespace gpuc {
namespace {

Bytes blob(const TiffFile& tiff, std::uint32_t tag) {
  std::uint32_t size = 0;
  const std::uint8_t* data = nullptr;
  return TIFFGetField(tiff.get(), tag, &size, &data) == 1 ? to_bytes({data, size}) : Bytes();
}

Bytes geotiff_of(const Exif& tags) {
  Exif blank{.order = tags.order};
  for (const std::uint16_t tag : gdal::georeferencing_tags) {
    if (tags.main.contains(tag)) blank.main[tag] = tags.main.at(tag);
  }
  if (blank.empty()) return {};
  blank.set_integer(blank.main, TIFFTAG_IMAGEWIDTH, 1);
  blank.set_integer(blank.main, TIFFTAG_IMAGELENGTH, 1);
  blank.set_integer(blank.main, TIFFTAG_STRIPOFFSETS, 1);
  blank.set_integer(blank.main, TIFFTAG_STRIPBYTECOUNTS, 1);
  return blank.serialise();
}

Metadata read_metadata(const TiffFile& tiff, Exif exif) {
  Metadata metadata{.icc = blob(tiff, TIFFTAG_ICCPROFILE), .xmp = std::string(text_of(blob(tiff, TIFFTAG_XMLPACKET)))};
  if (const Colorimetry numbers = colorimetry_of(exif); !numbers.is_srgb()) metadata.colorimetry = numbers;
  if (exif.main.contains(exif_tag::iptc)) metadata.iptc = exif.main[exif_tag::iptc].value;
  metadata.geotiff = geotiff_of(exif);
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

// ImageJ stores a large stack as one page, and says in its description how many images follow that page's samples.
std::size_t count_imagej_slices(const Exif& tags) {
  constexpr std::string_view key = "images=";
  const auto description = tags.main.find(exif_tag::description);
  if (description == tags.main.end() || !starts_with(description->second.value, "ImageJ=")) return 1;
  for (const std::string_view line : split(text_of(description->second.value), '\n')) {
    if (line.starts_with(key)) return parse_count(line.substr(key.size())).value_or(1);
  }
  return 1;
}

// Returns false if it cannot be used.
bool read_mask(Image& image, const TiffFile& tiff, std::uint64_t directory) {
  const PixelLayout layout = image.layout();
  tiff.check(TIFFSetSubDirectory(tiff.get(), directory) == 1);
  const TiffBands bands(tiff, Exif());
  if (bands.width != layout.width || bands.height != layout.height || bands.bands != 1 || bands.bits > 8) return false;
  if (bands.needs_libtiff_conversion || bands.photometric == PHOTOMETRIC_PALETTE) return false;
  const Image mask = read_tiff_samples(tiff, bands, {});
  return apply_mask(image, mask.pixels.bytes());
}

// Applies the file's mask, and notes the pages and layers that were not read. It leaves libtiff at another image.
void read_other_contents(Image& image, const TiffFile& tiff, const TiffBands& bands, const Exif& tags,
                         const DecodeOptions& options) {
  image.note_unread(tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH).value_or(1), "slices");
  const TiffFile::Contents contents = tiff.count_contents();
  image.note_frames(options.frame.value_or(0) + contents.pages, "pages", options.frame.has_value());
  if (image.frames == 1) image.note_unread(count_imagej_slices(tags), "slices");
  if (contents.mask && !options.header_only && !read_mask(image, tiff, *contents.mask)) {
    image.warnings.emplace_back("its transparency mask is left out");
    image.omissions.emplace_back("its transparency mask");
  }

  constexpr std::uint16_t photoshop_layers = 37724;
  constexpr std::uint16_t imagej_overlays = 50839;
  if (!image.metadata.geotiff.empty() && bands.bits % 8 != 0 && !image.indexed)
    image.omissions.push_back(fmt::format("its {}-bit values, which are stretched to fill more bits", bands.bits));
  if (tags.main.contains(photoshop_layers)) image.omissions.emplace_back("its layers");
  if (tags.main.contains(imagej_overlays)) image.omissions.emplace_back("its ImageJ labels and overlays");
}

}  // namespace

Image decode_tiff(ByteView file, const DecodeOptions& options) {
  TiffFile tiff(file);
  options.frame_among(1 + tiff.skip_pages(options.frame.value_or(0)));
  // A later page has tags of its own. The first page's are in the first directory, even if that is its thumbnail.
  std::optional<std::uint64_t> directory;
  if (options.frame.value_or(0) > 0) directory = TIFFCurrentDirOffset(tiff.get());
  const Exif tags = Exif::parse(file, directory).value_or(Exif());
  const TiffBands bands(tiff, tags);
  Image image = read_tiff_samples(tiff, bands, options);
  image.metadata = read_metadata(tiff, tags);
  if (const std::vector<double> white = tags.numbers(tags.main, exif_tag::white_point);
      white.size() == 2 && Chromaticity{white[0], white[1]}.could_be_white())
    image.colour.lab_white = {white[0], white[1]};
  if (const std::optional<double> marker = gdal_no_data(tags); marker && !options.header_only)
    declare_no_data(image, *marker);
  read_other_contents(image, tiff, bands, tags, options);
  return image;
}

}  // namespace gpuc
