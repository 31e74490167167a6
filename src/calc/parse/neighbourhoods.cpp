// Shifts, focal statistics and gdaldem's terrain functions, in terms of the operations in calc/array_operations.hpp.

#include <cmath>
#include <numbers>

#include "base/fail.hpp"
#include "calc/parse/functions.hpp"

namespace gpuc::calc {
namespace {

using Id = Builder::Id;

constexpr double radians_per_degree = std::numbers::pi / 180;

Id over_window(Builder& builder, Id array, Neighbourhood window) {
  const Node source = builder[array];
  if (source.shape.size() < 2) fail("it needs rows and columns, but the shape is {}", format_shape(source.shape));
  window.axis = source.grid ? source.grid->axis : 0;
  const Id result = builder.apply({window, {array}}, source.shape);
  return window.skips_missing() ? result : builder.with_gaps(result);
}

Id shift(const Parameters& call) {
  const Id array = call.array("a");
  const std::array centre{-call.integer("dy"), -call.integer("dx")};
  return over_window(call.builder(), array, {.kind = Neighbourhood::Kind::Shift, .centre = centre});
}

// A large window goes along the rows and then down the columns, so its cost grows with its side and not its area.
template <Neighbourhood::Kind Which>
Id focal(const Parameters& call) {
  using enum Neighbourhood::Kind;
  constexpr std::size_t small_radius = 2;
  Builder& builder = call.builder();
  const Id array = call.array("a");
  const std::ptrdiff_t given = call.integer("radius", 1);
  if (given < 0 || std::cmp_greater(given, max_focal_radius))
    fail_usage("the radius must be from 0 to {}, not {}", max_focal_radius, given);
  const auto radius = narrow<std::size_t>(given);
  const Id values = Which == Mean ? builder.to_float(array, array) : array;
  const auto in_two_passes = [&](Id node, Neighbourhood::Kind kind) {
    return over_window(builder, over_window(builder, node, {.kind = kind, .radius = {0, radius}}),
                       {.kind = kind, .radius = {radius, 0}});
  };
  if (radius > small_radius && Which == Mean) {
    const Id counts = in_two_passes(builder.call("not", {builder.call("isnan", {array})}), Sum);
    return builder.call("/", {in_two_passes(values, Sum), builder.to_float(counts, values)});
  }
  const Id result = radius > small_radius ? in_two_passes(values, Which)
                                          : over_window(builder, values, {.kind = Which, .radius = {radius, radius}});
  return Which == Sum && builder[result].kind != Kind::Real ? builder.typed(result, DType::I64) : result;
}

// Signed, as in the geotransform: the height is negative where north is up.
struct CellSize {
  double width = 1;
  double height = -1;
};

// In the units of the heights. Degrees of longitude and latitude are turned into metres, at the raster's middle.
CellSize cell_size_of(const Node& raster, const Parameters& call) {
  constexpr double metres_per_degree = 6378137 * radians_per_degree;
  const double scale = call.number("scale", 1);
  if (!(scale > 0)) fail_usage("the scale must be above 0");
  if (raster.is_from_map && !raster.grid && !call.has("scale") && call.function() != "aspect")
    fail("its rows and columns are no longer the raster's; give the side of a cell, as in {}(x, scale=60)",
         call.function());
  if (!raster.grid || !raster.grid->geo->transform) return {scale, -scale};
  const Georeferencing& geo = *raster.grid->geo;
  const std::array<double, 6>& c = geo.transform->c;
  if (c[2] != 0 || c[4] != 0) fail("the raster's grid is rotated; warp it so that north is up");
  const bool is_in_degrees =
      geo.crs.find("GEOGCRS[") != std::string::npos && geo.crs.find("PROJCRS[") == std::string::npos;
  if (call.has("scale") || !is_in_degrees) return {c[1] * scale, c[5] * scale};
  const double latitude = c[3] + c[5] * static_cast<double>(raster.shape[raster.grid->axis]) / 2;
  return {c[1] * metres_per_degree * std::cos(latitude * radians_per_degree), c[5] * metres_per_degree};
}

// The rise for each unit of distance.
struct Gradient {
  Id east;
  Id north;
};

Gradient gradient_of(const Parameters& call, bool ignores_cell_size = false) {
  using enum Neighbourhood::Kind;
  Builder& builder = call.builder();
  const Id array = call.array("a");
  CellSize cell = cell_size_of(builder[array], call);
  if (ignores_cell_size) cell = {std::copysign(1.0, cell.width), std::copysign(1.0, cell.height)};
  const Id heights = builder.to_float(array, array);
  const auto along = [&](Neighbourhood::Kind kind, double size) {
    const Id sums = over_window(builder, heights, {.kind = kind, .radius = {1, 1}});
    return builder.call("*", {sums, builder.real(call.number("z_factor", 1) / (8 * size))});
  };
  return {along(GradientX, cell.width), along(GradientY, cell.height)};
}

Id slope(const Parameters& call) {
  Builder& builder = call.builder();
  const auto [east, north] = gradient_of(call);
  return builder.call("degrees", {builder.call("arctan", {builder.call("hypot", {east, north})})});
}

// The compass bearing of the way down. As in gdaldem, cells count as square, and flat ground has no data.
Id aspect(const Parameters& call) {
  Builder& builder = call.builder();
  const auto [east, north] = gradient_of(call, true);
  const Id uphill = builder.call("degrees", {builder.call("arctan2", {east, north})});
  const Id bearing = builder.call("+", {uphill, builder.real(180)});
  const Id wrapped =
      builder.call("where", {builder.call(">=", {bearing, builder.real(360)}), builder.real(0), bearing});
  return builder.call("where", {builder.call("or", {east, north}), wrapped, builder.gap()});
}

// The cosine of the angle between the sun and the ground's normal, in whole steps from 1 to 255.
Id hillshade(const Parameters& call) {
  Builder& builder = call.builder();
  const auto [east, north] = gradient_of(call);
  const double azimuth = call.number("azimuth", 315) * radians_per_degree;
  const double altitude = call.number("altitude", 45) * radians_per_degree;
  const auto times = [&](Id node, double factor) { return builder.call("*", {node, builder.real(factor)}); };
  const auto plus = [&](Id a, Id b) { return builder.call("+", {a, b}); };
  const Id rise_to_sun = plus(times(east, std::sin(azimuth)), times(north, std::cos(azimuth)));
  const Id light = plus(times(rise_to_sun, -std::cos(altitude)), builder.real(std::sin(altitude)));
  const Id steepness = plus(builder.call("square", {east}), builder.call("square", {north}));
  const Id cosine = builder.call("/", {light, builder.call("sqrt", {plus(steepness, builder.real(1))})});
  const Id lit = builder.call("maximum", {cosine, builder.real(0)});
  return builder.call("round", {plus(times(lit, 254), builder.real(1))});
}

constexpr auto neighbourhoods = std::to_array<Function>({
    {"shift", "a dy dx", shift},
    {"focal_sum", "a radius", focal<Neighbourhood::Kind::Sum>},
    {"focal_mean", "a radius", focal<Neighbourhood::Kind::Mean>},
    {"focal_min", "a radius", focal<Neighbourhood::Kind::Min>},
    {"focal_max", "a radius", focal<Neighbourhood::Kind::Max>},
    {"slope", "a scale", slope},
    {"aspect", "a", aspect},
    {"hillshade", "a azimuth altitude z_factor scale", hillshade},
});

}  // namespace

std::span<const Function> neighbourhood_functions() { return neighbourhoods; }

}  // namespace gpuc::calc
