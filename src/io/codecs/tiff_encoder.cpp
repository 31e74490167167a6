#include "io/codecs/codec.hpp"
#include "io/codecs/integer_samples.hpp"
#include "io/codecs/tiff_writer.hpp"
#include "io/gdal/writer.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc {

void encode_tiff(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  const PixelLayout& layout = image.layout();
  Exif exif = Exif::parse(image.metadata.exif).value_or(Exif());
  exif.drop_storage_tags();
  if (!image.metadata.iptc.empty()) exif.main[exif_tag::iptc] = Exif::Field::of_bytes(image.metadata.iptc);
  if (!image.metadata.geo.empty()) gdal::add_geotiff_tags(exif, image.metadata.geo);
  const Array samples = image.doubles ? *image.doubles : stored_samples(image);
  const TiffDescription description{.dtype = samples.dtype(),
                                    .shape = samples.shape(),
                                    .is_rgb = layout.has_colour(),
                                    .has_alpha = layout.has_alpha(),
                                    .compression = options.compression,
                                    .order = exif.order,
                                    .metadata = &image.metadata};
  TiffWriter writer(description, nullptr);
  writer.append(samples.bytes());
  Bytes file = writer.finish();

  // libtiff writes only the EXIF tags that it knows, so the directory is written again with all of them.
  if (std::optional<Exif> own = exif.empty() ? std::nullopt : Exif::parse(file)) {
    for (auto& [tag, field] : own->main) exif.main[tag] = std::move(field);
    exif.append_to(file);
  }
  sink(file);
}

}  // namespace gpuc
