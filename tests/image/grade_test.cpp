#include <cmath>
#include <random>

#include <fmt/core.h>

#include "image/render.hpp"

namespace gpuc::test {
namespace {

struct Look {
  double exposure = 0;
  double temperature = 0.5;
  double tint = 0.5;
  double brightness = 0.5;
  double contrast = 0.5;
  double saturation = 0.5;

  std::string flags() const {
    return fmt::format("--exposure {} --temperature {} --tint {} --brightness {} --contrast {} --saturation {}",
                       exposure, temperature, tint, brightness, contrast, saturation);
  }
};

// A third of the sliders are at an end or neutral, where the kernel takes other branches.
Look random_look(std::mt19937& random) {
  const auto slider = [&] {
    return random() % 3 == 0 ? static_cast<double>(random() % 3) / 2 : static_cast<double>(random() % 1001) / 1000;
  };
  return {4 * slider() - 2, slider(), slider(), slider(), slider(), slider()};
}

double centred(double slider) { return 2 * slider - 1; }

Rgb balance(Rgb c, const Look& look, const Rgb& w) {
  const Rgb g{std::exp2(centred(look.temperature) / 2), std::exp2(-centred(look.tint) / 2),
              std::exp2(-centred(look.temperature) / 2)};
  for (std::size_t i = 0; i < 3; ++i) c[i] *= std::exp2(look.exposure) * g[i] / dot(g, w);
  return c;
}

// The formulas of docs/imgproc.md, from linear light to linear light.
Rgb grade(const Rgb& light, const Look& look, const Rgb& w) {
  Rgb e = balance(light, look, w);
  const double k = std::exp2(centred(look.contrast));
  for (double& value : e) {
    const double x = 2 * srgb_encode(std::pow(clamped(value), std::exp2(-centred(look.brightness)))) - 1;
    value = (k * x / (1 + (k - 1) * std::abs(x)) + 1) / 2;
  }
  const double y = srgb_encode(dot({srgb_decode(e[0]), srgb_decode(e[1]), srgb_decode(e[2])}, w));
  for (double& value : e) value = srgb_decode(clamped(y + (value - y) * 2 * look.saturation));
  return e;
}

Picture graded(const Picture& picture, const Look& look, const RgbSpace& space = srgb,
               const Rgb& w = rec709_luminance) {
  const Picture light = map_samples(picture, [&](double stored) { return space.decode(stored); });
  return map_samples(map_colours(light, [&](Rgb c) { return grade(c, look, w); }),
                     [&](double c) { return space.encode(c); });
}

TEST_ON_BOTH_PATHS("grading gives the worked values") {
  const PixelLayout three{3, 1, 3};
  const Picture input = Picture::of(three, {128, 128, 128, 200, 60, 50, 10, 90, 250});
  const std::vector<std::pair<Look, std::vector<double>>> rows{
      {{.brightness = 0.6}, {140.2, 140.2, 140.2, 206.4, 73.5, 63.1, 18.8, 103.6, 250.6}},
      {{.contrast = 0.8}, {128.3, 128.3, 128.3, 212.5, 47.1, 38.1, 6.8, 78.1, 251.7}},
      {{.saturation = 0}, {128, 128, 128, 110.5, 110.5, 110.5, 105.5, 105.5, 105.5}},
      {{.saturation = 0.7}, {128, 128, 128, 235.8, 39.8, 25.8, 0, 83.8, 255}},
      {{.temperature = 0.7}, {135.1, 126.7, 118.8, 210.7, 59.3, 45.9, 11.2, 89, 232.9}},
      {{.tint = 0.3}, {122.1, 130.2, 122.1, 191.2, 61.2, 47.4, 9, 91.6, 239.1}},
      {{.exposure = 1}, {175.6, 175.6, 175.6, 255, 84.8, 71.4, 18, 124.8, 255}},
      {{0, 0.6, 0.6, 0.6, 0.6, 0.6}, {150.1, 139.6, 139.6, 238.3, 57.3, 45, 0, 97, 255}},
  };
  for (const auto& row : rows) {
    INFO(row.first.flags());
    const Picture wanted = Picture::of(three, row.second);
    CHECK(distance(render(input, row.first.flags()), wanted) <= 0.56);
    CHECK(distance(graded(input, row.first), wanted) <= 0.051);
  }
}

TEST_ON_BOTH_PATHS("random gradings match float64 at 8 and 16 bits, and leave alpha alone") {
  std::mt19937 random(1);
  for (const PixelLayout layout : {PixelLayout{61, 47, 3, Depth::U8}, PixelLayout{61, 47, 4, Depth::U16}}) {
    for (unsigned round = 0; round < 30; ++round) {
      const Picture input = Picture::random(layout, round);
      const Look look = random_look(random);
      INFO(shape_of(input), " ", look.flags());
      const Picture got = render(input, look.flags());
      CHECK(distance(got, graded(input, look)) <= tolerance(layout.depth));
      const auto black = [](double) { return 0.0; };
      CHECK(distance(map_samples(got, black), map_samples(input, black)) == 0);
    }
  }
}

TEST_ON_BOTH_PATHS("neutral settings change no sample, whatever the profile") {
  for (const Depth depth : {Depth::U8, Depth::U16}) {
    Picture ramp({256, 256, 4, depth});
    for (std::size_t i = 0; i < ramp.values.size(); ++i) {
      ramp.values[i] = std::fmod(static_cast<double>((i >> 2) + i % 4 * 77), ramp.full_scale() + 1) / ramp.full_scale();
    }
    CHECK(distance(render(ramp, Look().flags()), ramp) == 0);
    ramp.icc = prophoto.profile();
    CHECK(distance(render(ramp, Look().flags()), ramp) == 0);
  }
}

TEST_ON_BOTH_PATHS("grey stays grey unless a setting colours it") {
  const Picture grey = Picture::random({33, 9, 1});
  const Look tones{.exposure = 0.3, .brightness = 0.3, .contrast = 0.9, .saturation = 1};
  CHECK(distance(render(grey, tones.flags()), graded(grey, tones)) <= tolerance(Depth::U8));

  Picture as_rgb({33, 9, 3});
  for (std::size_t i = 0; i < as_rgb.values.size(); ++i) as_rgb.values[i] = grey.values[i / 3];
  const Look warm{.temperature = 0.8};
  CHECK(distance(render(grey, warm.flags()), graded(as_rgb, warm)) <= tolerance(Depth::U8));
}

TEST_ON_BOTH_PATHS("a matrix profile is graded in its own space, and kept") {
  std::mt19937 random(2);
  for (const RgbSpace& space : {display_p3, adobe_rgb, prophoto, linear_p3}) {
    Picture input = Picture::random({40, 25, 3});
    input.icc = space.profile();
    for (int round = 0; round < 5; ++round) {
      const Look look = random_look(random);
      INFO("gamma ", space.gamma, " ", look.flags());
      const Picture got = render(input, look.flags());
      CHECK(distance(got, graded(input, look, space, space.to_xyz[1])) <= 1);
      CHECK(got.icc == input.icc);
    }
  }
}

TEST_ON_BOTH_PATHS("a profile's curve may be a table") {
  constexpr RgbSpace space{adobe_rgb.to_xyz, 1.5, 1024};
  Picture input = Picture::random({40, 25, 3});
  input.icc = space.profile();
  const Look look{.temperature = 0.3, .brightness = 0.4, .contrast = 0.6};
  CHECK(distance(render(input, look.flags()), graded(input, look, space, space.to_xyz[1])) <= 1);
}

// A pure power curve has no linear toe, so near black the smallest error in linear light is many levels.
TEST_ON_BOTH_PATHS("the deepest shadows of 16-bit Adobe RGB survive grading") {
  Picture input = map_samples(Picture::random({64, 16, 3, Depth::U16}),
                              [](double value) { return std::floor(value * 100) / 65535; });
  input.icc = adobe_rgb.profile();
  for (const Look& look : {Look{.contrast = 0.8}, Look{.brightness = 0.45}, Look{.saturation = 0.4}}) {
    INFO(look.flags());
    CHECK(distance(render(input, look.flags()), graded(input, look, adobe_rgb, adobe_rgb.to_xyz[1])) <= 4);
  }
}

TEST_ON_BOTH_PATHS("floats are linear, and pass 1 through exposure and white balance only") {
  const Picture input = map_samples(Picture::random({30, 20, 3, Depth::F32}), [](double value) { return 8 * value; });
  const Look gains{.exposure = 1.5, .temperature = 0.2, .tint = 0.7};
  const Picture wanted = map_colours(input, [&](Rgb c) { return balance(c, gains, rec709_luminance); });
  CHECK(distance(render(input, gains.flags()), wanted) <= 1e-5);

  const Look tones{.exposure = -2, .brightness = 0.6, .saturation = 0.3};
  const Picture shaped = map_colours(input, [&](Rgb c) { return grade(c, tones, rec709_luminance); });
  CHECK(distance(render(input, tones.flags()), shaped) <= tolerance(Depth::F32));
  CHECK(distance(render(input, tones.flags() + " --depth 8"), map_samples(shaped, srgb_encode)) <= 0.55);
}

}  // namespace
}  // namespace gpuc::test
