#include "io/gdal/reader.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <pugixml.hpp>

#include "array/blocks.hpp"
#include "array/gaps.hpp"
#include "array/views.hpp"
#include "base/names.hpp"
#include "io/gdal/vrt.hpp"

namespace gpuc::gdal {
namespace {

// A raster and its mask share the open datasets, whose caches may hold what both need.
struct Source {
  explicit Source(Origin from) : origin(std::move(from)) {}

  Origin origin;
  HandlePool<Dataset> datasets;
};

enum class Part { Values, Mask };

struct BlockReader {
  void operator()(const BlockPlace& place, MutableBytes samples) const {
    with_context(name, [&] { read(place, samples); });
    if (nodata) snap_to_marker(samples, dtype, *nodata);
  }

  void read(const BlockPlace& place, MutableBytes samples) const {
    const std::vector<int>& bands = source->origin.bands;
    const int left = narrow<int>(place.left);
    const int top = narrow<int>(place.top);
    const int width = narrow<int>(std::min(grid.block_width, grid.width - place.left));
    const int height = narrow<int>(std::min(grid.block_height, grid.height - place.top));
    const int size = narrow<int>(size_of(dtype));
    const int cell_step = size * narrow<int>(bands.size());
    const int row_step = narrow<int>(grid.row_samples() * size_of(dtype));
    const auto open = [&] { return std::make_unique<Dataset>(source->origin.location, source->origin.overview); };
    source->datasets.with_one(open, [&](const Dataset& dataset) {
      const ErrorScope errors;
      if (part == Part::Values) {
        return errors.check(GDAL(GDALDatasetRasterIO)(dataset.get(), c::read, left, top, width, height, samples.data(),
                                                      width, height, type_code_of(dtype), narrow<int>(bands.size()),
                                                      bands.data(), cell_step, row_step, size) == c::ok);
      }
      // Each mask is read packed, since GDAL 3.10 gives wrong values for a byte band's if asked to interleave them.
      const auto columns = narrow<std::size_t>(width);
      const auto rows = narrow<std::size_t>(height);
      Bytes packed(columns * rows);
      for (std::size_t i = 0; i < bands.size(); ++i) {
        c::Object* mask = GDAL(GDALGetMaskBand)(dataset.band(bands[i]));
        errors.check(GDAL(GDALRasterIO)(mask, c::read, left, top, width, height, packed.data(), width, height,
                                        c::byte_type, 1, width) == c::ok);
        for (std::size_t y = 0; y < rows; ++y) {
          const MutableBytes row = samples.subspan(y * grid.row_samples());
          for (std::size_t x = 0; x < columns; ++x) row[x * bands.size() + i] = packed[y * columns + x];
        }
      }
    });
  }

  std::shared_ptr<Source> source;
  Part part;
  DType dtype;
  std::optional<double> nodata;
  BlockGrid grid;
  std::string name;
};

DType common_dtype(const Dataset& dataset, const std::vector<int>& bands) {
  using enum DType;
  constexpr auto dtypes = std::to_array<Named<DType>>({{"Byte", U8},
                                                       {"Int8", I8},
                                                       {"UInt16", U16},
                                                       {"Int16", I16},
                                                       {"UInt32", U32},
                                                       {"Int32", I32},
                                                       {"UInt64", U64},
                                                       {"Int64", I64},
                                                       {"Float16", F32},
                                                       {"Float32", F32},
                                                       {"Float64", F64}});
  int type = GDAL(GDALGetRasterDataType)(dataset.band(bands[0]));
  for (const int band : bands) type = GDAL(GDALDataTypeUnion)(type, GDAL(GDALGetRasterDataType)(dataset.band(band)));
  const char* name = GDAL(GDALGetDataTypeName)(type);
  const std::optional<DType> dtype = value_named(dtypes, name ? name : "");
  if (!dtype) fail("rasters of complex numbers are not supported");
  const char* sign = GDAL(GDALGetMetadataItem)(dataset.band(bands[0]), "PIXELTYPE", "IMAGE_STRUCTURE");
  return dtype == U8 && sign && std::string_view(sign) == "SIGNEDBYTE" ? I8 : *dtype;
}

// Whether it can be read only from the start.
bool is_sequential(const Dataset& dataset) {
  constexpr std::array<std::string_view, 4> sequential{"PNG", "JPEG", "GIF", "WEBP"};
  return std::ranges::count(sequential, dataset.driver()) > 0;
}

// The file's own blocks, joined where they are too small to be worth a call each.
BlockGrid grid_of(const Dataset& dataset, const ArrayInfo& info) {
  BlockGrid grid{info.shape[1], info.shape[0], info.bands(), false, info.shape[1], info.shape[0]};
  if (is_sequential(dataset)) return grid;
  int width = 1;
  int height = 1;
  GDAL(GDALGetBlockSize)(dataset.band(1), &width, &height);
  grid.block_width = std::min(grid.width, round_up(256, narrow<std::size_t>(std::max(width, 1))));
  const std::size_t rows = ceil_div(256 * kibibyte, grid.row_samples() * size_of(info.dtype));
  grid.block_height = std::min(grid.height, round_up(rows, narrow<std::size_t>(std::max(height, 1))));
  return grid;
}

// Sets `info.nodata` if all the bands share one no-data value. Returns whether the gaps also need a mask.
bool describe_gaps(const Dataset& dataset, const std::vector<int>& bands, ArrayInfo& info) {
  info.nodata = dataset.nodata(bands[0]);
  bool has_mask = false;
  bool markers_differ = false;
  for (const int number : bands) {
    const std::optional<double> own = dataset.nodata(number);
    markers_differ |= own != info.nodata && !(std::isnan(own.value_or(0)) && std::isnan(info.nodata.value_or(0)));
    const int flags = GDAL(GDALGetMaskFlags)(dataset.band(number));
    has_mask |= flags != c::mask_all_valid && flags != c::mask_nodata;
  }
  // A double may have rounded the marker of 64-bit integers.
  const bool is_inexact = !is_float(info.dtype) && std::abs(info.nodata.value_or(0)) >= 0x1p53;
  if (markers_differ || is_inexact) info.nodata.reset();
  return has_mask || markers_differ || is_inexact;
}

std::vector<Scaling> scalings_of(const Dataset& dataset, const std::vector<int>& bands) {
  std::vector<Scaling> scalings;
  scalings.reserve(bands.size());
  for (const int number : bands) scalings.push_back(dataset.scaling(number));
  if (std::ranges::all_of(scalings, [](const Scaling& scaling) { return scaling == Scaling(); })) scalings.clear();
  return scalings;
}

BandColours colours_of(const Dataset& dataset, const std::vector<int>& bands) {
  std::vector<int> labels;
  labels.reserve(bands.size());
  for (const int number : bands) labels.push_back(GDAL(GDALGetRasterColorInterpretation)(dataset.band(number)));
  const auto colours = std::ranges::count_if(labels, [](int label) { return label >= c::red_band; });
  if (colours == 0 || labels.size() == 1) return BandColours::Unknown;
  constexpr std::array rgb{c::red_band, c::green_band, c::blue_band};
  if (!std::ranges::all_of(rgb, [&](int colour) { return std::ranges::count(labels, colour) > 0; }))
    return BandColours::Other;
  if (!std::ranges::equal(rgb, std::span(labels).first(3))) return BandColours::Reordered;
  return colours == 3 ? BandColours::Rgb : BandColours::Other;
}

// Finds damage that GDAL would not report: it ignores a .aux.xml that it cannot parse, and reads zeros past the end of
// an uncompressed ENVI or classic netCDF file. `bytes` is the size of the raster's cells.
void require_whole_files(const Location& location, const Dataset& dataset, std::size_t bytes) {
  const std::string sidecar = location.path() + ".aux.xml";
  std::error_code ignored;
  if (pugi::xml_document document;
      std::filesystem::is_regular_file(sidecar, ignored) && !document.load_file(sidecar.c_str()))
    fail("its .aux.xml is damaged, and may hold its no-data value or place; repair or remove that");
  Input input = Input::open(location.path(), "the file");
  const bool is_uncompressed =
      dataset.driver() == "ENVI" ? !starts_with(input.peek(2), "\x1f\x8b") : starts_with(input.peek(3), "CDF");
  if (is_uncompressed && std::filesystem::file_size(location.path(), ignored) < bytes) fail("the file is cut short");
}

}  // namespace

ArrayFile open_raster(const Location& location, const std::string& name, const std::vector<std::size_t>& wanted,
                      std::optional<std::size_t> overview) {
  std::vector<std::filesystem::path> sources = local_sources_of(location.path());
  const Dataset dataset(location, overview);
  const ErrorScope errors;
  const std::size_t count = dataset.band_count();
  if (count == 0) fail("it holds several rasters or none; pick one with gdal_translate -of VRT, as gdalinfo names it");
  std::vector<int> bands(wanted.empty() ? count : 0);
  std::iota(bands.begin(), bands.end(), 1);
  for (const std::size_t band : wanted) {
    require_band(band, count);
    bands.push_back(narrow<int>(band));
  }

  ArrayInfo info{common_dtype(dataset, bands),
                 {narrow<std::size_t>(GDAL(GDALGetRasterYSize)(dataset.get())),
                  narrow<std::size_t>(GDAL(GDALGetRasterXSize)(dataset.get()))}};
  if (bands.size() > 1) info.shape.push_back(bands.size());
  info.geo = dataset.georeferencing();
  info.scalings = scalings_of(dataset, bands);
  const BlockGrid grid = grid_of(dataset, info);
  const auto source = std::make_shared<Source>(Origin{location, bands, overview});
  if (describe_gaps(dataset, bands, info))
    info.mask = blocked_array(DType::U8, grid, {}, BlockReader{source, Part::Mask, DType::U8, {}, grid, name});
  const BlockReader values{source, Part::Values, info.dtype, info.nodata, grid, name};
  ArrayFile file{.array = AnnotatedArray(blocked_array(info.dtype, grid, {}, values), info),
                 .origin = std::make_shared<const Origin>(source->origin)};
  errors.check();
  require_whole_files(location, dataset, checked_product(grid.width, grid.height, count, size_of(info.dtype)));
  file.sources = std::move(sources);
  file.block = {grid.block_height, grid.block_width};
  file.is_held_whole = is_sequential(dataset);
  for (int level = 0; level < GDAL(GDALGetOverviewCount)(dataset.band(1)); ++level) {
    c::Object* smaller = GDAL(GDALGetOverview)(dataset.band(1), level);
    file.overview_widths.push_back(smaller ? narrow<std::size_t>(GDAL(GDALGetRasterBandXSize)(smaller)) : 0);
  }
  if (wanted.empty()) file.colours = colours_of(dataset, bands);
  if (!wanted.empty()) note_unread_bands(file, wanted, count);
  if (GDAL(GDALGetRasterColorTable)(dataset.band(bands[0]))) file.omissions.emplace_back("its palette");
  if (*GDAL(GDALGetDescription)(dataset.band(bands[0])) != 0) file.omissions.emplace_back("the names of its bands");
  return file;
}

}  // namespace gpuc::gdal
