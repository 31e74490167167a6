#include "array/georeferencing.hpp"

#include <cstdlib>

#include <fmt/core.h>

namespace gpuc {
namespace {

// The model gives (sample, line) as an offset plus a scale times a ratio of polynomials, counting from a cell's centre.
std::map<std::string, std::string> moved_camera_model(const std::map<std::string, std::string>& model,
                                                      const Affine& to_result) {
  const std::array<std::string, 2> axes{"SAMP", "LINE"};
  const auto value = [&](const std::string& key) { return model.contains(key) ? model.at(key) : ""; };
  const auto number = [&](const std::string& key) { return std::strtod(value(key).c_str(), nullptr); };
  std::map<std::string, std::string> moved = model;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::size_t source_axis = to_result.c.at(3 * axis + 1) != 0 ? 0 : 1;
    const std::string& from = axes.at(source_axis);
    const std::string& to = axes.at(axis);
    const double shift = to_result.c.at(3 * axis);
    const double factor = to_result.c.at(3 * axis + 1 + source_axis);
    moved[to + "_OFF"] = fmt::format("{}", shift + factor * (number(from + "_OFF") + 0.5) - 0.5);
    moved[to + "_SCALE"] = fmt::format("{}", factor * number(from + "_SCALE"));
    for (const char* part : {"_NUM_COEFF", "_DEN_COEFF"}) moved[to + part] = value(from + part);
  }
  return moved;
}

}  // namespace

Affine::Point Affine::operator()(const Point& point) const {
  const auto [x, y] = point;
  return {c[0] + c[1] * x + c[2] * y, c[3] + c[4] * x + c[5] * y};
}

Affine Affine::after(const Affine& first) const {
  const std::array<double, 6>& f = first.c;
  const auto [x, y] = (*this)({f[0], f[3]});
  return {{x, c[1] * f[1] + c[2] * f[4], c[1] * f[2] + c[2] * f[5],  //
           y, c[4] * f[1] + c[5] * f[4], c[4] * f[2] + c[5] * f[5]}};
}

Affine Affine::inverse() const {
  const double determinant = c[1] * c[5] - c[2] * c[4];
  const Affine linear{{0, c[5] / determinant, -c[2] / determinant, 0, -c[4] / determinant, c[1] / determinant}};
  return linear.after(translation(-c[0], -c[3]));
}

Georeferencing Georeferencing::moved(const Affine& to_source) const {
  if (to_source == Affine()) return *this;
  const Affine to_result = to_source.inverse();
  Georeferencing result = *this;
  if (transform) result.transform = transform->after(to_source);
  for (ControlPoint& point : result.control_points) point.cell = to_result(point.cell);
  if (!camera_model.empty()) result.camera_model = moved_camera_model(camera_model, to_result);
  return result;
}

}  // namespace gpuc
