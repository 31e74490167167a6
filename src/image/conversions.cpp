#include "image/conversions.hpp"

namespace gpuc::image::conversion {
namespace {

// `cpu_path` takes a pixel and gives a pixel.
template <class CpuPath>
StepPointer per_pixel(std::string function, std::vector<float> parameters, CpuPath cpu_path,
                      Step::Scope scope = Step::Scope::Pixel) {
  return make_step(
      Step::shader_in("convert", std::move(function), std::move(parameters)),
      [cpu_path = std::move(cpu_path)](const auto& run) { run.map(cpu_path); }, scope);
}

template <class CpuPath>
StepPointer per_channel(std::string function, std::vector<float> parameters, CpuPath cpu_path) {
  return per_pixel(std::move(function), std::move(parameters), std::move(cpu_path), Step::Scope::Channel);
}

StepPointer through_curves(std::string function, const ToneCurves& curves, double (ToneCurve::*way)(double) const) {
  std::vector<float> parameters;
  for (const ToneCurve& k : curves)
    parameters = parameters_of(parameters, k.g, k.a, k.b, k.c, k.d, k.e, k.f, k.table.size(), k.table);
  return per_channel(std::move(function), parameters, [curves, way]<class Real>(const Rgba<Real>& c) {
    const auto convert = [&](const ToneCurve& curve, Real value) {
      return static_cast<Real>((curve.*way)(to_unit(value)));
    };
    return Rgba<Real>{convert(curves[0], c.r), convert(curves[1], c.g), convert(curves[2], c.b), c.a};
  });
}

}  // namespace

StepPointer decode_srgb() {
  return per_channel("decode_srgb", {},
                     [](const auto& c) { return map_colours(c, [](auto e) { return srgb_to_linear(e); }); });
}

StepPointer encode_srgb() {
  return per_channel("encode_srgb", {},
                     [](const auto& c) { return map_colours(c, [](auto v) { return linear_to_srgb(v); }); });
}

StepPointer decode_profile(const ToneCurves& curves) {
  return through_curves("decode_profile", curves, &ToneCurve::evaluate);
}

StepPointer encode_profile(const ToneCurves& curves) {
  return through_curves("encode_profile", curves, &ToneCurve::invert);
}

StepPointer transform(const Matrix3& matrix) {
  return per_pixel("transform", parameters_of(matrix[0], matrix[1], matrix[2]),
                   [matrix]<class Real>(const Rgba<Real>& c) {
                     return Rgba<Real>{dot(matrix[0], c), dot(matrix[1], c), dot(matrix[2], c), c.a};
                   });
}

StepPointer premultiply() {
  return per_pixel("premultiply", {},
                   [](const auto& c) { return map_colours(c, [&](auto value) { return value * c.a; }); });
}

StepPointer unpremultiply() {
  return per_pixel("unpremultiply", {}, [](const auto& c) { return unpremultiplied(c); });
}

StepPointer clip() {
  return per_channel("clip", {}, []<class Real>(const Rgba<Real>& c) {
    return Rgba<Real>{to_unit(c.r), to_unit(c.g), to_unit(c.b), to_unit(c.a)};
  });
}

StepPointer clip_alpha() {
  return per_channel("clip_alpha", {},
                     []<class Real>(const Rgba<Real>& c) { return Rgba<Real>{c.r, c.g, c.b, to_unit(c.a)}; });
}

StepPointer flatten(const Triple& background) {
  return per_pixel("flatten", parameters_of(background), [background]<class Real>(const Rgba<Real>& c) {
    const auto over = [alpha = to_unit(c.a)](Real value, double behind) {
      return value * alpha + Real(behind) * (1 - alpha);
    };
    return Rgba<Real>{over(c.r, background[0]), over(c.g, background[1]), over(c.b, background[2]), 1};
  });
}

}  // namespace gpuc::image::conversion
