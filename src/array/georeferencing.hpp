#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpuc {

/// As GDAL's geotransform: (x, y) goes to (c[0] + c[1] x + c[2] y, c[3] + c[4] x + c[5] y). In a raster, (0, 0) is the
/// outer corner of the first cell.
struct Affine {
  using Point = std::array<double, 2>;

  static Affine translation(double x, double y) { return {{x, 1, 0, y, 0, 1}}; }

  Point operator()(const Point& point) const;
  /// This, applied to what `first` gives.
  Affine after(const Affine& first) const;
  Affine inverse() const;
  bool operator==(const Affine&) const = default;

  std::array<double, 6> c{0, 1, 0, 0, 0, 1};
};

/// Where a raster lies on the Earth, as GDAL reports it.
struct Georeferencing {
  struct ControlPoint {
    Affine::Point cell;
    std::array<double, 3> place;
    bool operator==(const ControlPoint&) const = default;
  };

  std::optional<Affine> transform;
  std::vector<ControlPoint> control_points;
  std::string crs;                                  ///< The coordinate system of either, as WKT.
  std::map<std::string, std::string> camera_model;  ///< Rational polynomial coefficients, under GDAL's keys.
  bool cells_are_points = false;                    ///< A value is a sample at its cell's centre.

  bool is_placed() const { return transform || !control_points.empty() || !camera_model.empty(); }
  bool empty() const { return !is_placed() && crs.empty(); }

  /// Fills in what a result's georeferencing lacks, from an input that is on the same grid.
  void complete_from(const Georeferencing& input) {
    if (!is_placed() && !input.empty()) *this = input;
    if (crs.empty() && input.transform.has_value() == transform.has_value()) crs = input.crs;
  }

  /// The georeferencing of a crop, flip, quarter turn or resize. `to_source` maps its cell coordinates to this
  /// raster's.
  Georeferencing moved(const Affine& to_source) const;

  bool operator==(const Georeferencing&) const = default;
};

}  // namespace gpuc
