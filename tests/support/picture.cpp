#include "support/picture.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/codecs/formats.hpp"
#include "io/codecs/reader.hpp"

namespace gpuc::test {
Picture::Picture(const PixelLayout& shape) : layout(shape), values(shape.width * shape.height * shape.channels) {}

Picture::Picture(const Image& image) : Picture(image.layout()) {
  icc = image.metadata.icc;
  with_samples(image.pixels, [&](auto samples) {
    std::ranges::transform(samples, values.begin(), [full = full_scale()](double sample) { return sample / full; });
  });
}

Picture Picture::random(const PixelLayout& shape, unsigned seed) {
  Picture picture(shape);
  std::mt19937 generator(seed);
  const unsigned top = shape.depth == Depth::U8 ? 255 : shape.depth == Depth::U16 ? 65535 : 65536;
  for (double& value : picture.values) value = static_cast<double>(generator() % (top + 1)) / top;
  return picture;
}

Picture Picture::of(const PixelLayout& shape, const std::vector<double>& levels) {
  Picture picture(shape);
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    picture.values[i] = levels[i % levels.size()] / picture.full_scale();
  }
  return picture;
}

double Picture::full_scale() const { return layout.depth == Depth::U8 ? 255 : layout.depth == Depth::U16 ? 65535 : 1; }

Image Picture::image() const {
  Image result{.pixels = make_pixels(layout), .metadata = {.icc = icc}, .format = ImageFormat::Npy};
  with_samples(result.pixels, [&]<class Sample>(std::span<Sample> samples) {
    std::ranges::transform(values, samples.begin(), [full = full_scale()](double value) {
      return static_cast<Sample>(full == 1 ? value : std::round(value * full));
    });
  });
  return result;
}

std::string Picture::raw() const { return std::string(text_of(image().pixels.bytes())); }

std::string Picture::file(std::string_view extension) const {
  Image whole = image();
  whole.format = value_named(image_formats, extension).value();
  std::string bytes;
  encode_image(whole, {}, [&](ByteView part) { bytes += text_of(part); });
  return bytes;
}

double distance(const Picture& got, const Picture& wanted) {
  PixelLayout expected = wanted.layout;
  expected.depth = got.layout.depth;
  if (got.layout != expected) return INFINITY;
  double worst = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    const double error = std::abs(got.values[i] - wanted.values[i]) / std::max(1.0, std::abs(wanted.values[i]));
    if (std::isnan(error)) return INFINITY;
    worst = std::max(worst, error);
  }
  return worst * got.full_scale();
}

double tolerance(Depth depth) { return depth == Depth::U8 ? 0.55 : depth == Depth::U16 ? 4 : 1e-4; }

std::string shape_of(const Picture& picture) {
  const auto [width, height, channels, depth] = picture.layout;
  return fmt::format("{}x{}x{}/{}", width, height, channels, static_cast<int>(depth));
}

Image decoded(std::string_view file) {
  const TemporaryFolder folder;
  folder.write("picture", file);
  return read_image(Input::open(folder.path("picture"), "picture"));
}

Picture load(const Sandbox& box, const std::string& name) {
  return Picture(read_image(Input::open(box.path(name), name)));
}

Outcome imgproc(const Sandbox& box, std::string_view arguments, std::string_view input) {
  return box.run(words_of("imgproc " + std::string(arguments)), input);
}

Outcome imgproc_ok(const Sandbox& box, std::string_view arguments, std::string_view input) {
  return box.ok(words_of("imgproc " + std::string(arguments)), input);
}

}  // namespace gpuc::test
