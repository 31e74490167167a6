// Resizing, blurring and sharpening.

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <fmt/core.h>

#include "image/gaussian.hpp"
#include "image/render.hpp"

namespace gpuc::test {
namespace {

// How much an input pixel counts towards an output pixel along one axis, before normalising.
using Weight = std::function<double(double output, double input)>;

// Neighbours up to `margin` beyond the edge read as the edge.
Picture filtered(const Picture& from, bool across, std::size_t length, const Weight& weight, int margin = 0) {
  PixelLayout layout = from.layout;
  const auto last = static_cast<int>(std::exchange(across ? layout.width : layout.height, length)) - 1;
  Picture to(layout);
  for (std::size_t i = 0; i < length; ++i) {
    std::map<std::size_t, double> shares;
    double total = 0;
    for (int j = -margin; j <= last + margin; ++j) {
      const double share = weight(static_cast<double>(i), j);
      if (share != 0) shares[static_cast<std::size_t>(std::clamp(j, 0, last))] += share;
      total += share;
    }
    for (std::size_t line = 0; line < (across ? layout.height : layout.width); ++line) {
      for (std::size_t c = 0; c < layout.channels; ++c) {
        for (const auto& [j, share] : shares) {
          (across ? to.at(i, line, c) : to.at(line, i, c)) +=
              share / total * (across ? from.at(j, line, c) : from.at(line, j, c));
        }
      }
    }
  }
  return to;
}

double kernel(std::string_view name, double x) {
  const double d = std::abs(x);
  if (name == "box") return x > -0.5 && x <= 0.5 ? 1 : 0;
  if (name == "bilinear") return d < 1 ? 1 - d : 0;
  if (name == "bicubic") {
    if (d < 1) return 1.5 * d * d * d - 2.5 * d * d + 1;
    return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
  }
  const double angle = std::numbers::pi * d;
  return d == 0 ? 1 : d < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
}

Picture resampled(const Picture& from, bool across, std::size_t length, std::string_view name) {
  const double step =
      static_cast<double>(across ? from.layout.width : from.layout.height) / static_cast<double>(length);
  return filtered(from, across, length, [&](double output, double input) -> double {
    const double centre = (output + 0.5) * step;
    if (name == "nearest") return input == std::floor(centre) ? 1 : 0;
    return kernel(name, (input + 0.5 - centre) / std::max(step, 1.0));
  });
}

Picture resized(const Picture& from, std::size_t width, std::size_t height, std::string_view name = "lanczos3") {
  return resampled(resampled(from, true, width, name), false, height, name);
}

Picture blurred(const Picture& from, double sigma) {
  const Weight bell = [&](double output, double input) { return std::exp(-std::pow((input - output) / sigma, 2) / 2); };
  const auto margin = static_cast<int>(8 * sigma) + 1;
  return filtered(filtered(from, true, from.layout.width, bell, margin), false, from.layout.height, bell, margin);
}

Picture scaled_by_alpha(Picture picture, double power) {
  if (!picture.layout.has_alpha()) return picture;
  const std::size_t channels = picture.layout.channels;
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    if (i % channels != channels - 1)
      picture.values[i] *= std::pow(picture.values[(i / channels + 1) * channels - 1], power);
  }
  return picture;
}

Picture clipped(Picture picture) {
  for (double& value : picture.values) value = clamped(value);
  return picture;
}

// Runs `work` on premultiplied linear light.
Picture in_linear_light(const Picture& stored, const std::function<Picture(const Picture&)>& work,
                        const RgbSpace& space = srgb) {
  const Picture light = scaled_by_alpha(map_samples(stored, [&](double value) { return space.decode(value); }), 1);
  return map_samples(clipped(scaled_by_alpha(work(light), -1)), [&](double value) { return space.encode(value); });
}

// Its alpha is far enough from 0 that no filter's undershoot reaches 0.
Picture translucent(const PixelLayout& layout) {
  Picture picture = Picture::random(layout);
  for (std::size_t i = layout.channels - 1; i < picture.values.size(); i += layout.channels) {
    picture.values[i] = std::round((0.5 + picture.values[i] / 2) * picture.full_scale()) / picture.full_scale();
  }
  return picture;
}

TEST_ON_BOTH_PATHS("each resize filter matches float64, in linear light and on stored values") {
  const Picture input = Picture::random({63, 31, 3});
  for (const char* name : {"lanczos3", "bicubic", "bilinear", "box", "nearest"}) {
    for (const auto& size : {std::array<std::size_t, 2>{23, 9}, {101, 77}, {7, 45}, {1, 1}}) {
      const std::string flags = fmt::format("--resize {}x{}! --filter {}", size[0], size[1], name);
      INFO(flags);
      const auto resize = [&](const Picture& light) { return resized(light, size[0], size[1], name); };
      CHECK(distance(render(input, flags), in_linear_light(input, resize)) <= tolerance(Depth::U8));
      const Picture stored = clipped(resampled(clipped(resampled(input, true, size[0], name)), false, size[1], name));
      CHECK(distance(render(input, flags + " --no-linear"), stored) <= tolerance(Depth::U8));
    }
  }
}

TEST_ON_BOTH_PATHS("resizing premultiplies alpha") {
  const Picture input = translucent({50, 40, 4, Depth::U16});
  const Picture wanted = in_linear_light(input, [](const Picture& light) { return resized(light, 20, 16); });
  CHECK(distance(render(input, "--resize 40%"), wanted) <= tolerance(Depth::U16));

  Picture halves = Picture::of({16, 4, 4, Depth::U16}, {65535, 0, 0, 65535});
  for (std::size_t i = 0; i < halves.values.size(); ++i) {
    if (i / 4 % 16 >= 7) halves.values[i] = i % 4 == 1 ? 1 : 0;  // Transparent green.
  }
  const Picture shrunk = render(halves, "--resize 50%");
  CHECK(shrunk.at(3, 0, 3) == doctest::Approx(0.5).epsilon(0.05));
  for (std::size_t x = 0; x < shrunk.layout.width; ++x) {
    if (shrunk.at(x, 0, 3) > 0) CHECK(Rgb{shrunk.at(x, 0, 0), shrunk.at(x, 0, 1), shrunk.at(x, 0, 2)} == Rgb{1, 0, 0});
  }
}

TEST_ON_BOTH_PATHS("a fine checkerboard shrinks to the grey of equal light") {
  Picture board({64, 64, 3});
  for (std::size_t i = 0; i < board.values.size(); ++i) board.values[i] = (i / 3 + i / 3 / 64) % 2 == 0 ? 1 : 0;
  CHECK(distance(render(board, "--resize 25%"), Picture::of({16, 16, 3}, {188})) <= 1.001);
  CHECK(distance(render(board, "--resize 25% --no-linear"), Picture::of({16, 16, 3}, {127.5})) <= 1.501);
}

TEST_ON_BOTH_PATHS("filling keeps the centre of the scaled picture") {
  const Picture input = Picture::random({90, 30, 3});
  const Picture whole = in_linear_light(input, [](const Picture& light) { return resized(light, 36, 12); });
  Picture centre({12, 12, 3});
  for (std::size_t i = 0; i < centre.values.size(); ++i) centre.values[i] = whole.at(12 + i / 3 % 12, i / 36, i % 3);
  CHECK(distance(render(input, "--resize 12x12^"), centre) <= tolerance(Depth::U8));
}

TEST_ON_BOTH_PATHS("a shrink by tens of thousands still weighs every pixel") {
  Picture input = Picture::random({150000, 1, 3});
  for (std::size_t i = 0; i < input.values.size() / 3; ++i) input.values[i] = 1;
  const Picture wanted =
      in_linear_light(input, [](const Picture& light) { return resampled(light, true, 3, "lanczos3"); });
  CHECK(distance(render(input, "--resize 3"), wanted) <= 1);
}

TEST_ON_BOTH_PATHS("filters work in the light of the picture's own profile") {
  Picture input = Picture::random({40, 30, 3});
  input.icc = prophoto.profile();
  const auto shrink = [](const Picture& light) { return resized(light, 12, 9); };
  CHECK(distance(render(input, "--resize 12"), in_linear_light(input, shrink, prophoto)) <= tolerance(Depth::U8));
}

TEST_ON_BOTH_PATHS("floats keep values above 1 through resize and blur") {
  const Picture input = map_samples(Picture::random({40, 30, 3, Depth::F32}), [](double v) { return 16 * v; });
  CHECK(distance(render(input, "--resize 20 --blur 1"), blurred(resized(input, 20, 15), 1)) <= 1e-4);
}

TEST_ON_BOTH_PATHS("blur is a Gaussian in linear light, with the edges extended") {
  for (const Picture& input : {Picture::random({45, 31, 3}), translucent({45, 31, 4, Depth::U16})}) {
    for (const double sigma : {0.3, 1.7, 40.0}) {
      INFO(shape_of(input), " ", sigma);
      const Picture wanted = in_linear_light(input, [&](const Picture& light) { return blurred(light, sigma); });
      CHECK(distance(render(input, fmt::format("--blur {}", sigma)), wanted) <= tolerance(input.layout.depth));
    }
  }
}

TEST_ON_BOTH_PATHS("a wide blur is within a level of the true Gaussian, also in the dark beside a bright edge") {
  Picture input = Picture::of({131, 23, 1}, {0});
  for (std::size_t y = 0; y < input.layout.height; ++y) input.at(0, y, 0) = input.at(70 + y % 3, y, 0) = 1;
  for (const double sigma : {4.5, 5.9, 13.0, 150.0, 1000.0}) {
    INFO(sigma);
    const Picture wanted = in_linear_light(input, [&](const Picture& light) { return blurred(light, sigma); });
    CHECK(distance(render(input, fmt::format("--blur {}", sigma)), wanted) <= 0.7);
  }
}

TEST_CASE("a blur's work has a bound that does not depend on sigma") {
  constexpr image::Size size{1920, 1080};
  for (const double sigma : {4.4, 4.5, 10.0, 100.0, 1000.0}) {
    image::Size reached = size;
    std::size_t taps = 0;
    for (const image::Filter& filter : image::gaussian_blur(size, sigma)) {
      reached.at(filter.axis) = filter.taps.size();
      for (const image::Filter::Taps& of_one : filter.taps) taps += of_one.count * reached.at(1 - filter.axis);
    }
    CHECK(reached == size);
    CHECK(taps < (sigma < 4.5 ? 80 : 36) * size[0] * size[1]);
  }
}

TEST_ON_BOTH_PATHS("sharpen is an unsharp mask on the stored values, and leaves alpha alone") {
  for (const Picture& input : {Picture::random({45, 31, 3}), translucent({45, 31, 2, Depth::U16})}) {
    for (const auto& [amount, radius] : {std::pair{0.5, 1.0}, {1.5, 2.5}, {2, 9}}) {
      const Picture soft = scaled_by_alpha(blurred(scaled_by_alpha(input, 1), radius), -1);
      Picture wanted = input;
      for (std::size_t i = 0; i < wanted.values.size(); ++i) {
        if (input.layout.has_colour() || i % 2 == 0) wanted.values[i] += amount * (input.values[i] - soft.values[i]);
      }
      const Picture got = render(input, fmt::format("--sharpen {} --sharpen-radius {}", amount, radius));
      CHECK(distance(got, clipped(wanted)) <= tolerance(input.layout.depth));
    }
  }
}

TEST_ON_BOTH_PATHS("sharpening an integer picture gives no light below black or above white") {
  const Picture got = render(Picture::random({20, 20, 3}), "--sharpen 3 --depth 32");
  CHECK(distance(got, clipped(got)) <= 1e-6);
}

TEST_CASE("resize geometry follows ImageMagick") {
  const Picture input({200, 100, 1});
  const std::map<std::string, std::string> sizes{{"50", "50x25"},
                                                 {"50x", "50x25"},
                                                 {"x50", "100x50"},
                                                 {"50x50", "50x25"},
                                                 {"50X10", "20x10"},
                                                 {"50x50!", "50x50"},
                                                 {"50x50^", "50x50"},
                                                 {"300x300^", "300x300"},
                                                 {"25%", "50x25"},
                                                 {"12.5%", "25x13"},
                                                 {"50%x10%", "100x10"},
                                                 {"150%", "300x150"},
                                                 {"400x400>", "200x100"},
                                                 {"150x150>", "150x75"},
                                                 {"50x50<", "200x100"},
                                                 {"50!", "50x100"},
                                                 {"1", "1x1"},
                                                 {"150x150^>", "150x100"}};
  for (const auto& row : sizes) {
    INFO(row.first);
    CHECK(shape_of(render(input, "--resize " + row.first)) == row.second + "x1/8");
  }
  CHECK(shape_of(render(Picture({2000, 1, 1}), "--resize 100")) == "100x1x1/8");
  for (const std::string bad : {"0", "x", "-5", "10x0", "1.5", "5x5x5", "abc", "%", "nan%", "5<>", "1e30"}) {
    CHECK(error_of([&] { render(input, "--resize " + bad); }, ErrorKind::Usage) == Holding{"expected W, xH, WxH"});
  }
}

TEST_CASE("resizing with --no-linear is within a level of Pillow on average") {
  const Sandbox box;
  if (!box.has_or_skip("python3 -c 'import PIL, numpy'")) return;
  box.write("photo.png", read_file(source_folder() / "samples/lake.png"));
  box.write("noise.png", Picture::random({120, 90, 3}).file("png"));
  box.write("alpha.png", translucent({120, 90, 4}).file("png"));
  for (const char* name : {"lanczos3", "bicubic", "bilinear", "box", "nearest"}) {
    for (const char* size : {"37x29", "60x45", "224x224", "180x60"}) {
      imgproc_ok(box, fmt::format("--no-linear --filter {0} --resize {1}! . -o out/{{stem}}-{0}-{1}.npy", name, size));
    }
  }
  const Outcome report = box.shell_ok(R"(python3 - <<'END'
import pathlib, numpy
from PIL import Image
files = sorted(pathlib.Path('out').iterdir())
for file in files:
    stem, name, size = file.stem.split('-')
    theirs = Image.open(stem + '.png').resize(tuple(map(int, size.split('x'))), getattr(Image, name.rstrip('3').upper()))
    error = numpy.abs(numpy.load(file).astype(int) - numpy.asarray(theirs)).mean()
    if error > 1: print(file, error)
print(len(files), 'compared')
END)");
  CHECK(report.out == "60 compared\n");
}

}  // namespace
}  // namespace gpuc::test
