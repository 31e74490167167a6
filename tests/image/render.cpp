#include "image/render.hpp"

#include <algorithm>

#include "image/cpu_renderer.hpp"
#include "image/device_renderer.hpp"
#include "image/process.hpp"
#include "io/metadata/exif.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

void set_flags(image::Recipe& recipe, std::string_view flags) {
  const std::vector<image::Parameter*> parameters = recipe.parameters();
  while (!(flags = trim(flags)).empty()) {
    const std::string_view flag = flags.substr(0, flags.find(" --"));
    flags.remove_prefix(flag.size());
    const std::string_view name = flag.substr(0, flag.find(' '));
    const auto found = std::ranges::find(
        parameters, name.substr(2), [](const auto* known) -> std::string_view { return known->description().name; });
    if (found == parameters.end()) throw std::invalid_argument("no such flag: " + std::string(name));
    (*found)->set(name == flag ? "true" : flag.substr(name.size() + 1));
  }
}

}  // namespace

Picture render(const Picture& picture, std::string_view flags, const RenderSetup& setup) {
  image::Recipe recipe;
  set_flags(recipe, flags);
  for (const auto& operation : recipe.operations) operation->prepare([&](const std::string&) { return setup.cube; });

  Image input = picture.image();
  if (setup.cmyk) input.colour.model = ColourModel::Cmyk;
  input.metadata = setup.metadata;
  input.metadata.icc = picture.icc;
  Exif exif;
  exif.set_integer(exif.main, exif_tag::orientation, narrow<std::uint32_t>(setup.orientation));
  input.metadata.exif = exif.serialise();
  input.colour = declared_colour_space(input);
  image::PlannedImage planned = image::plan_image(std::move(input), recipe, {ImageFormat::Tiff, SIZE_MAX, 2});
  if (in_device_suite()) {
    image::DeviceRenderer renderer(setup.gpu ? *setup.gpu : shared_gpu());
    planned.finish(renderer.render(planned.program, planned.source));
  } else {
    planned.finish(image::CpuRenderer(2).render(planned.program, planned.source));
  }
  return Picture(planned.result);
}

Picture map_colours(Picture picture, const std::function<Rgb(Rgb)>& change) {
  const bool colour = picture.layout.has_colour();
  for (std::size_t first = 0; first < picture.values.size(); first += picture.layout.channels) {
    double* pixel = &picture.values[first];
    const Rgb changed = change({pixel[0], pixel[colour ? 1 : 0], pixel[colour ? 2 : 0]});
    std::copy_n(changed.begin(), colour ? 3 : 1, pixel);
  }
  return picture;
}

Picture map_samples(Picture picture, const std::function<double(double)>& change) {
  return map_colours(std::move(picture), [&](Rgb c) { return Rgb{change(c[0]), change(c[1]), change(c[2])}; });
}

double clamped(double value) { return std::clamp(value, 0.0, 1.0); }

double dot(const Rgb& a, const Rgb& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

}  // namespace gpuc::test
