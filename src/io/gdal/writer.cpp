#include "io/gdal/writer.hpp"

#include <algorithm>
#include <sstream>

#include <pugixml.hpp>

#include "array/convert.hpp"
#include "base/parallel.hpp"
#include "io/codecs/tiff_writer.hpp"
#include "io/gdal/reader.hpp"

namespace gpuc::gdal {
namespace {

Dataset create_geotiff(const Location& file, const ArrayInfo& info) {
  require_tiff_shape(info.shape);
  std::vector<std::string> options{"BIGTIFF=IF_SAFER", info.is_rgb() ? "PHOTOMETRIC=RGB" : "PHOTOMETRIC=MINISBLACK"};
  if (info.colours == BandColours::Rgba) options.emplace_back("ALPHA=YES");
  return Dataset::create("GTiff", file.path(), info, std::move(options));
}

// GDAL puts a coordinate system that GeoTIFF cannot state in a .aux.xml, and cannot make one beside a file that has no
// name yet. That error is ignored here, and the callers check with states_crs().
void close_ignoring_sidecar_error(Dataset& dataset) {
  try {
    dataset.close();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(".aux.xml") == std::string_view::npos) throw;
  }
}

bool states_crs(const Location& file, const std::string& crs) {
  return crs.empty() || is_same_crs(Dataset(file).georeferencing().crs, crs);
}

std::string sidecar_stating(const std::string& crs) {
  pugi::xml_document document;
  document.append_child("PAMDataset").append_child("SRS").text().set(crs.c_str());
  std::ostringstream text;
  document.first_child().print(text);
  return text.str();
}

}  // namespace

GeoTiffWriter::GeoTiffWriter(Location file, ArrayInfo info, bool has_mask)
    : file_(std::move(file)), info_(std::move(info)), has_mask_(has_mask), dataset_(create_geotiff(file_, info_)) {
  dataset_.set_georeferencing(info_.geo);
  const ErrorScope errors;
  for (int band = 1; info_.nodata && std::cmp_less_equal(band, info_.bands()); ++band)
    GDAL(GDALSetRasterNoDataValue)(dataset_.band(band), *info_.nodata);
  if (has_mask) GDAL(GDALCreateDatasetMaskBand)(dataset_.get(), c::mask_per_dataset);
  errors.check();
}

void GeoTiffWriter::append(ByteView elements, ByteView valid) {
  gpuc::append(elements_, elements);
  if (has_mask_) gpuc::append(valid_, valid);
  if (elements_.size() >= 4 * mebibyte) write_rows();
}

std::optional<std::string> GeoTiffWriter::finish() {
  write_rows();
  close_ignoring_sidecar_error(dataset_);
  return states_crs(file_, info_.geo.crs) ? std::nullopt : std::optional(sidecar_stating(info_.geo.crs));
}

void GeoTiffWriter::write_rows() {
  const std::size_t bands = info_.bands();
  const std::size_t rows = elements_.size() / size_of(info_.dtype) / (info_.shape[1] * bands);
  const std::size_t count = rows * info_.shape[1] * bands;
  if (rows == 0) return;
  const MutableBytes stored = MutableBytes(elements_).first(count * size_of(info_.dtype));
  std::optional<Array> widened;
  if (info_.dtype == DType::F16) widened = convert(stored, DType::F16, {count}, DType::F32);
  const MutableBytes elements = widened ? widened->bytes() : stored;

  const ErrorScope errors;
  const int top = narrow<int>(std::exchange(next_row_, next_row_ + rows));
  const int width = narrow<int>(info_.shape[1]);
  const int height = narrow<int>(rows);
  const std::size_t size = elements.size() / count;
  GDAL(GDALDatasetRasterIO)(dataset_.get(), c::write, 0, top, width, height, elements.data(), width, height,
                            type_code_of(info_.dtype), narrow<int>(bands), nullptr, narrow<int>(size * bands),
                            narrow<int>(elements.size() / rows), narrow<int>(size));
  if (has_mask_) {
    Bytes mask(count / bands);
    for (std::size_t i = 0; i < count; ++i) {
      if (i % bands == 0) mask[i / bands] = valid_[i] != 0 ? 0xff : 0;
      if ((valid_[i] != 0) != (mask[i / bands] != 0))
        fail("its bands have gaps in different cells, which a TIFF's mask cannot show; give it a float type");
    }
    GDAL(GDALRasterIO)(GDAL(GDALGetMaskBand)(dataset_.band(1)), c::write, 0, top, width, height, mask.data(), width,
                       height, c::byte_type, 0, 0);
    valid_.erase(valid_.begin(), valid_.begin() + narrow<std::ptrdiff_t>(count));
  }
  // Left in GDAL's cache, the rows would be written by whichever thread next needs the room, and its error lost.
  GDAL(GDALFlushCache)(dataset_.get());
  errors.check();
  elements_.erase(elements_.begin(), elements_.begin() + narrow<std::ptrdiff_t>(stored.size()));
}

void repack_tiff(const Location& plain, DType dtype, const std::filesystem::path& packed, const TiffPacking& packing) {
  const TiffCompression compression = packing.compression.value_or(TiffCompression::Deflate);
  std::vector<std::string> options{fmt::format("COMPRESS={}", name_in(tiff_compressions, compression)),
                                   "BIGTIFF=IF_SAFER", fmt::format("NUM_THREADS={}", available_threads())};
  // Not every reader has a predictor for the other types.
  const bool has_predictor = is_float(dtype) ? dtype != DType::F16 : size_of(dtype) < 8;
  const char* predictor = is_float(dtype) ? "PREDICTOR=3" : "PREDICTOR=2";
  if (has_predictor && compression != TiffCompression::None)
    options.emplace_back(packing.is_cog ? "PREDICTOR=YES" : predictor);
  // Integers may be classes, which have no mean.
  const char* resampling = is_float(dtype) ? "RESAMPLING=AVERAGE" : "RESAMPLING=NEAREST";
  options.emplace_back(packing.is_cog ? resampling : "TILED=YES");
  std::vector<std::string> words{"-of", packing.is_cog ? "COG" : "GTiff"};
  for (const std::string& option : options) words.insert(words.end(), {"-co", option});

  Dataset(plain).translate(packed, std::move(words)).close();
}

void add_geotiff_tags(Exif& tags, const Georeferencing& geo) {
  const Location file(Descriptor::in_memory());
  Dataset dataset = Dataset::create("GTiff", file.path(), {DType::U8, {1, 1}},
                                    {tags.order == std::endian::little ? "ENDIANNESS=LITTLE" : "ENDIANNESS=BIG"});
  dataset.set_georeferencing(geo);
  close_ignoring_sidecar_error(dataset);
  if (!states_crs(file, geo.crs))
    fail("GeoTIFF cannot state its coordinate system; --metadata no-gps leaves the georeferencing out");
  const Exif written = Exif::parse(Input::open(file.path(), "GDAL's tags").read_rest()).value_or(Exif());
  for (const std::uint16_t tag : georeferencing_tags) {
    if (written.main.contains(tag)) tags.main[tag] = written.main.at(tag);
  }
}

}  // namespace gpuc::gdal
