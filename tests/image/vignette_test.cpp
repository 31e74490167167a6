#include <cmath>

#include "image/render.hpp"

namespace gpuc::test {
namespace {

Picture vignetted(Picture picture, double amount) {
  const auto [width, height, channels, depth] = picture.layout;
  const auto from_centre = [](std::size_t place, std::size_t side) {
    return (static_cast<double>(place) + 0.5) / static_cast<double>(side) - 0.5;
  };
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      const double radius = std::hypot(from_centre(x, width), from_centre(y, height)) / std::hypot(0.5, 0.5);
      const double gain = std::pow(16, -amount * radius * radius);
      for (std::size_t i = 0; i < (channels < 3 ? 1U : 3U); ++i) {
        double& value = picture.at(x, y, i);
        value = depth == Depth::F32 ? value * gain : srgb_encode(srgb_decode(value) * gain);
      }
    }
  }
  return picture;
}

TEST_ON_BOTH_PATHS("a vignette darkens linear light by the square of the radius, and leaves alpha") {
  for (const PixelLayout& layout : {PixelLayout{301, 203, 3}, {17, 40, 2, Depth::U16}, {1, 9, 4, Depth::F32}}) {
    const Picture input = Picture::random(layout);
    CHECK(distance(render(input, "--vignette 0.7"), vignetted(input, 0.7)) <= tolerance(layout.depth));
    CHECK(distance(render(input, "--vignette 0"), input) == 0);
  }
}

TEST_ON_BOTH_PATHS("a vignette comes after the crop and the saturation, and before the LUT") {
  const Picture input = Picture::random({60, 40, 3, Depth::U16});
  const std::string before = "--crop 30x20+25+3 --saturation 0.9 --contrast 0.8";
  const Picture wanted = map_samples(vignetted(render(input, before), 1), [](double value) { return 1 - value; });
  const Picture got = render(input, "--lut negative --vignette 1 " + before, {.cube = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"});
  CHECK(distance(got, wanted) <= tolerance(Depth::U16));
}

TEST_CASE("a vignette has no seams between tiles" * doctest::test_suite("device")) {
  const Picture input = Picture::random({700, 500, 3});
  const Sandbox box;
  box.write("in.ppm", input.file("ppm"));
  imgproc_ok(box, "--vignette 0.7 --max-memory 512K --verify in.ppm out.ppm");
  CHECK(distance(load(box, "out.ppm"), vignetted(input, 0.7)) <= tolerance(Depth::U8));
}

}  // namespace
}  // namespace gpuc::test
