#include "io/gdal/alignment.hpp"

#include <cmath>

#include "array/blocks.hpp"
#include "array/element.hpp"
#include "array/gaps.hpp"
#include "array/views.hpp"
#include "io/gdal/reader.hpp"
#include "io/gdal/writer.hpp"

namespace gpuc::gdal {
namespace {

// A raster that is not one of GDAL's own, such as a named buffer, goes to it as a GeoTIFF in memory.
Origin copy_for_gdal(const AnnotatedArray& raster) {
  const ArrayInfo& info = raster.info();
  Origin origin{Location(Descriptor::in_memory()), {}};
  const Array values = raster.values().to_host();
  GeoTiffWriter writer(origin.location, info, info.mask.has_value());
  writer.append(values.bytes(), find_gaps(info, 0, values.bytes()));
  writer.finish();
  while (origin.bands.size() < info.bands()) origin.bands.push_back(narrow<int>(origin.bands.size() + 1));
  return origin;
}

// Resamples a raster a block at a time. Any thread may call read().
// Each band of the source becomes two: the value, and gdalwarp's alpha, which is 0 where the source has no data.
class Warper {
 public:
  Warper(ArrayInfo planes, Origin origin, ArrayInfo source, Resampling resampling)
      : planes_(std::move(planes)), origin_(std::move(origin)), source_(std::move(source)), resampling_(resampling) {}

  BlockGrid grid() const {
    const Shape& shape = planes_.shape;
    return {.width = shape[1],
            .height = shape[0],
            .bands = shape[2],
            .block_width = std::min<std::size_t>(shape[1], 1024),
            .block_height = std::min<std::size_t>(shape[0], 256)};
  }

  void read(const BlockPlace& place, MutableBytes samples) const {
    const std::size_t width = std::min(grid().block_width, grid().width - place.left);
    const std::size_t height = std::min(grid().block_height, grid().height - place.top);
    const std::size_t size = size_of(planes_.dtype);
    const auto open = [&] { return std::make_unique<Dataset>(origin_.location); };
    datasets_.with_one(open, [&](const Dataset& dataset) {
      for (std::size_t i = 0; i < origin_.bands.size(); ++i) {
        const Dataset block = Dataset::create("MEM", "", {planes_.dtype, {height, width, 2}});
        block.set_georeferencing(
            planes_.geo.moved(Affine::translation(static_cast<double>(place.left), static_cast<double>(place.top))));
        warp(one_band_of(dataset, origin_.bands[i]), block);
        const ErrorScope errors;
        GDAL(GDALDatasetRasterIO)(block.get(), c::read, 0, 0, narrow<int>(width), narrow<int>(height),
                                  &samples[2 * i * size], narrow<int>(width), narrow<int>(height),
                                  type_code_of(planes_.dtype), 2, nullptr, narrow<int>(grid().bands * size),
                                  narrow<int>(grid().row_samples() * size), narrow<int>(size));
        errors.check();
      }
    });
  }

 private:
  Dataset one_band_of(const Dataset& dataset, int band) const {
    const std::string mask = source_.mask ? fmt::format("mask,{}", band) : "none";
    const std::string nodata = source_.nodata ? fmt::format("{}", *source_.nodata) : "none";
    return dataset.translate("", {"-of", "VRT", "-b", std::to_string(band), "-colorinterp", "undefined", "-mask", mask,
                                  "-a_nodata", nodata});
  }

  // By default gdalwarp would allow a place to be an eighth of a cell out, and would read overviews.
  void warp(const Dataset& source, const Dataset& block) const {
    const StringList words({"-r", resampling_ == Resampling::Nearest ? "near" : "bilinear", "-dstalpha", "-et", "0.001",
                            "-ovr", "NONE", "-novshiftgrid", "-wo", "DST_ALPHA_MAX=100"});
    const ErrorScope errors;
    const std::unique_ptr<c::Options, void (*)(c::Options*)> options(GDAL(GDALWarpAppOptionsNew)(words.get(), nullptr),
                                                                     GDAL(GDALWarpAppOptionsFree));
    const std::array sources{source.get()};
    if (!GDAL(GDALWarp)(nullptr, block.get(), 1, sources.data(), options.get(), nullptr)) errors.check(false);
    errors.check();
  }

  ArrayInfo planes_;
  Origin origin_;
  ArrayInfo source_;
  Resampling resampling_;
  mutable HandlePool<Dataset> datasets_;
};

// Calls `take(i, value, weight)` for each of `count` elements.
template <class Take>
void for_each_pair(const Array& planes, std::size_t first, std::size_t count, const Take& take) {
  Array pairs(planes.dtype(), {2 * count});
  planes.read(2 * first, pairs.bytes());
  with_element(pairs.dtype(), [&]<class Element>(Element) {
    const std::span<const Element> elements = view_as<Element>(pairs.bytes());
    for (std::size_t i = 0; i < count; ++i) take(i, elements[2 * i], number_of(elements[2 * i + 1]));
  });
}

}  // namespace

std::string grid_difference(const ArrayInfo& raster, const ArrayInfo& other) {
  constexpr double tolerance = 0.02;  // Of a cell. Text formats round their numbers.
  const Georeferencing& own = raster.geo;
  const Georeferencing& theirs = other.geo;
  if (!own.crs.empty() && !theirs.crs.empty() && !is_same_crs(own.crs, theirs.crs))
    return fmt::format("its coordinate system is {}, not {}", name_of_crs(own.crs), name_of_crs(theirs.crs));
  if (raster.shape[0] != other.shape[0] || raster.shape[1] != other.shape[1]) {
    return fmt::format("it is {} wide and {} high, not {} and {}", raster.shape[1], raster.shape[0], other.shape[1],
                       other.shape[0]);
  }
  if (!own.transform || !theirs.transform) {
    const bool is_alike = own.transform == theirs.transform && own.control_points == theirs.control_points &&
                          own.camera_model == theirs.camera_model;
    return is_alike ? "" : "it has other control points";
  }
  const Affine to_theirs = theirs.transform->inverse().after(*own.transform);
  const auto width = static_cast<double>(raster.shape[1]);
  const auto height = static_cast<double>(raster.shape[0]);
  double furthest = 0;
  for (const Affine::Point corner : {Affine::Point{0, 0}, {width, 0}, {0, height}, {width, height}}) {
    const auto [x, y] = to_theirs(corner);
    furthest = std::max(furthest, std::hypot(x - corner[0], y - corner[1]));
  }
  return furthest <= tolerance ? "" : fmt::format("its cells lie up to {:.3g} cells away", furthest);
}

AnnotatedArray aligned_to(const ArrayInfo& target, const ArrayFile& file, std::optional<double> nodata,
                          Resampling resampling, const std::string& name) {
  const AnnotatedArray& raster = file.array;
  if (!target.geo.transform) fail("the first input has only control points, and so no grid to align it to");
  if (const DType dtype = raster.info().dtype; size_of(dtype) == 8 && !is_float(dtype))
    fail("resampling would round its 64-bit integers; convert it first, with calc and --dtype");
  ArrayInfo source = raster.info();
  source.nodata = nodata && has_marker_value(source.dtype, *nodata) ? nodata : std::nullopt;
  ArrayInfo info{.dtype = source.dtype, .shape = source.shape, .geo = target.geo};
  if (info.dtype == DType::F16) info.dtype = DType::F32;
  if (info.dtype == DType::Bool) info.dtype = DType::U8;
  info.shape[0] = target.shape[0];
  info.shape[1] = target.shape[1];
  const auto warper = std::make_shared<const Warper>(
      ArrayInfo{info.dtype, {info.shape[0], info.shape[1], 2 * info.bands()}, {}, target.geo},
      file.origin ? *file.origin : copy_for_gdal(raster), source, resampling);
  const Array planes =
      blocked_array(info.dtype, warper->grid(), {}, [warper, name](const BlockPlace& place, MutableBytes samples) {
        with_context(name, [&] { warper->read(place, samples); });
      });

  info.scalings = source.scalings;
  info.mask = Array::deferred(DType::U8, info.shape, [planes](std::size_t first, MutableBytes into) {
    for_each_pair(planes, first, into.size(), [&](std::size_t i, auto, auto weight) { into[i] = weight > 0 ? 1 : 0; });
  });
  return AnnotatedArray::deferred(info, [planes](std::size_t first, MutableBytes into) {
    for_each_pair(
        planes, first, into.size() / size_of(planes.dtype()),
        [&]<class Element>(std::size_t i, Element value, auto) { mutable_view_as<Element>(into)[i] = value; });
  });
}

}  // namespace gpuc::gdal
