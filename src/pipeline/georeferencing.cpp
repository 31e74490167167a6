#include "pipeline/georeferencing.hpp"

#include "base/fail.hpp"
#include "io/codecs/no_data.hpp"
#include "io/gdal/reader.hpp"
#include "io/metadata/gdal_tags.hpp"
#include "io/sidecars.hpp"

namespace gpuc::imgproc {
namespace {

void read_sidecars(Image& image, const std::filesystem::path& path, const std::string& name) {
  const ArrayInfo info = gdal::open_raster(gdal::Location(path), name, {1}).array.info();
  image.metadata.geo = info.geo;
  if (info.nodata) declare_no_data(image, *info.nodata);
  const gdal::Dataset dataset{gdal::Location(path)};
  Exif tags = Exif::parse(image.metadata.exif).value_or(Exif());
  const std::size_t bands = std::min(dataset.band_count(), image.layout().channels);
  for (std::size_t band = 0; band < bands; ++band) {
    const Scaling scaling = dataset.scaling(narrow<int>(band + 1));
    if (scaling != Scaling()) set_gdal_scaling(tags, band, scaling.scale, scaling.offset);
  }
  if (!tags.empty()) image.metadata.exif = tags.serialise();

  std::error_code ignored;
  if (!info.mask || !std::filesystem::exists(path.string() + ".msk", ignored)) return;
  const Array mask = info.mask->to_host();
  const PixelLayout& layout = image.layout();
  if (mask.shape() != Shape{layout.height, layout.width} || !apply_mask(image, mask.bytes()))
    image.warnings.emplace_back("its transparency mask is left out");
}

}  // namespace

void read_georeferencing(Image& image, const std::string& path, const Invocation& call) {
  const bool has_sidecar = path != "-" && !sidecars_of(call.resolve(path)).empty();
  Metadata& metadata = image.metadata;
  if (!has_sidecar && metadata.geotiff.empty()) return;
  if (!gdal::is_installed()) {
    image.warnings.emplace_back("georeferencing needs " + gdal::missing_library());
    return;
  }
  if (has_sidecar) {
    read_sidecars(image, std::filesystem::absolute(call.resolve(path)), path);
  } else {
    metadata.geo = gdal::Dataset(gdal::Location::holding(metadata.geotiff)).georeferencing();
  }
  metadata.geotiff.clear();
}

void refuse_reordering_sidecar(const Image& image, const std::string& path, const Invocation& call) {
  if (path == "-" || image.format != ImageFormat::Tiff || !image.layout().has_colour()) return;
  if (sidecar_reorders_colours(call.resolve(path)))
    fail("its .aux.xml puts its colours in another order; a copy by gdal_translate holds that order in the TIFF");
}

std::optional<std::string> georeferencing_sidecar(const std::string& picture, const Invocation& call) {
  for (const std::filesystem::path& sidecar : sidecars_of(call.resolve(picture))) {
    if (sidecar.extension() != ".xml") return sidecar.filename();
    const std::string text = read_text_file(sidecar, sidecar.filename());
    if (text.find("<GeoTransform") != std::string::npos || text.find("<GCP") != std::string::npos)
      return sidecar.filename();
  }
  return std::nullopt;
}

}  // namespace gpuc::imgproc
