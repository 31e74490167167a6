#include <algorithm>

#include "formats/gdal/writer.hpp"
#include "formats/image/codec.hpp"
#include "formats/image/integer_samples.hpp"
#include "formats/image/libtiff.hpp"
#include "formats/metadata/exif.hpp"

namespace gpuc {
namespace {

constexpr std::size_t tiff_strip_bytes = 256 * kibibyte;

void describe(const TiffFile& tiff, const Image& image, const EncodeOptions& options, std::size_t rows) {
  const PixelLayout& layout = image.pixels.layout;
  const DType dtype = stored_samples(image).dtype;
  tiff.set(TIFFTAG_IMAGEWIDTH, narrow<std::uint32_t>(layout.width));
  tiff.set(TIFFTAG_IMAGELENGTH, narrow<std::uint32_t>(layout.height));
  tiff.set(TIFFTAG_ROWSPERSTRIP, narrow<std::uint32_t>(rows));
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, narrow<int>(layout.channels));
  tiff.set(TIFFTAG_BITSPERSAMPLE, narrow<int>(8 * size_of(dtype)));
  tiff.set(TIFFTAG_SAMPLEFORMAT, is_float(dtype)    ? SAMPLEFORMAT_IEEEFP
                                 : is_signed(dtype) ? SAMPLEFORMAT_INT
                                                    : SAMPLEFORMAT_UINT);
  tiff.set(TIFFTAG_PHOTOMETRIC, layout.has_colour() ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (layout.has_alpha()) tiff.set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
  if (options.compression > 0) {
    tiff.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    tiff.set(TIFFTAG_ZIPQUALITY, options.compression);
    if (!is_float(dtype) && size_of(dtype) < 8) tiff.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  }

  const Metadata& metadata = image.metadata;
  if (!metadata.icc.empty())
    tiff.set(TIFFTAG_ICCPROFILE, narrow<std::uint32_t>(metadata.icc.size()), metadata.icc.data());
  if (!metadata.xmp.empty())
    tiff.set(TIFFTAG_XMLPACKET, narrow<std::uint32_t>(metadata.xmp.size()), metadata.xmp.data());
  if (metadata.dots_per_inch) {
    tiff.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    tiff.set(TIFFTAG_XRESOLUTION, (*metadata.dots_per_inch)[0]);
    tiff.set(TIFFTAG_YRESOLUTION, (*metadata.dots_per_inch)[1]);
  }
}

}  // namespace

void encode_tiff(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  const PixelLayout& layout = image.pixels.layout;
  Exif exif = Exif::parse(image.metadata.exif).value_or(Exif());
  exif.drop_storage_tags();
  if (!image.metadata.iptc.empty()) exif.main[exif_tag::iptc] = Exif::Field::of_bytes(image.metadata.iptc);
  if (!image.metadata.geo.empty()) gdal::add_geotiff_tags(exif, image.metadata.geo);
  const ByteView samples = stored_samples(image).bytes;
  const std::size_t row_bytes = samples.size() / layout.height;
  const bool big_tiff = samples.size() > 3 * gibibyte;

  TiffFile tiff(std::string(exif.order == std::endian::little ? "wl" : "wb") + (big_tiff ? "8" : ""));
  const std::size_t rows = std::min(layout.height, ceil_div(tiff_strip_bytes, row_bytes));
  describe(tiff, image, options, rows);
  for (std::size_t top = 0; top < layout.height; top += rows) {
    // A copy, since libtiff swaps bytes in place.
    Bytes strip = to_bytes(samples.subspan(top * row_bytes, std::min(rows, layout.height - top) * row_bytes));
    tiff.check(TIFFWriteEncodedStrip(tiff.get(), narrow<std::uint32_t>(top / rows), strip.data(),
                                     narrow<tmsize_t>(strip.size())) >= 0);
  }
  Bytes file = tiff.finish();

  // libtiff writes only the EXIF tags that it knows, so the directory is written again with all of them.
  if (std::optional<Exif> own = exif.empty() ? std::nullopt : Exif::parse(file)) {
    for (auto& [tag, field] : own->main) exif.main[tag] = std::move(field);
    exif.append_to(file);
  }
  sink(file);
}

}  // namespace gpuc
