// Tiled rendering must match untiled rendering, which the other tests here compare with float64.

#include "image/render.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

Context gpu_with_memory(std::size_t bytes) {
  ContextOptions options = device_options();
  options.max_memory = bytes;
  return Context(options);
}

constexpr std::string_view everything =
    "--crop 250x190+3+5 --rotate 90 --resize 70% --blur 1.5 --brightness 0.6 --sharpen 1";

TEST_SUITE("device") {
  TEST_CASE("tiles under a cap on memory leave no seams") {
    const Picture input = Picture::random({301, 203, 3});
    const Context small = gpu_with_memory(256 * kibibyte);
    for (const std::string_view flags :
         {everything, std::string_view("--flip v --saturation 0.8"), std::string_view("--resize 500x300^"),
          std::string_view("--blur 25"), std::string_view("--expr c.rg = xy / size")}) {
      INFO(flags);
      CHECK(distance(render(input, flags, {.gpu = small}), render(input, flags)) == 0);
    }
  }

  TEST_CASE("a device with Vulkan's minimum limits gives the same picture") {
    const Picture input = Picture::random({301, 203, 3});
    CHECK(distance(render(input, everything, {.gpu = minimal_gpu()}), render(input, everything)) == 0);

    // Each has more workgroups along an axis than one dispatch may.
    for (const PixelLayout layout : {PixelLayout{1, 300000, 1}, PixelLayout{8400000, 1, 1}}) {
      const Picture line = Picture::random(layout);
      CHECK(distance(render(line, "", {.gpu = minimal_gpu()}), line) == 0);
    }
  }

  TEST_CASE("a picture whose floats exceed a buffer range is tiled") {
    Picture stripes({3000, 3000, 1});
    for (std::size_t i = 0; i < stripes.values.size(); ++i) stripes.values[i] = i / 3000 % 2 == 0 ? 1 : 0;
    const Picture got = render(stripes, "--resize 3000x1500! --filter box", {.gpu = minimal_gpu()});
    CHECK(distance(got, Picture::of({3000, 1500, 1}, {188})) == 0);
  }

  TEST_CASE("--max-memory tiles a batch, and says when it is too small") {
    const Sandbox box;
    const Picture input = Picture::random({301, 203, 3});
    for (const char* name : {"in/a.ppm", "in/b.ppm", "in/c.ppm"}) box.write(name, input.file("ppm"));
    imgproc_ok(box, std::string(everything) + " --verify --max-memory 200K -j 3 in -o out/");
    const Picture wanted = render(input, everything);
    for (const char* name : {"out/a.ppm", "out/b.ppm", "out/c.ppm"}) CHECK(distance(load(box, name), wanted) == 0);

    const Outcome starved = imgproc(box, "--blur 100 --max-memory 4K in/a.ppm starved.ppm");
    CHECK(starved.status == 1);
    CHECK(starved.err == Holding{"--max-memory"});
    CHECK(!box.exists("starved.ppm"));
  }
}

TEST_CASE("the CPU path's tiles leave no seams") {
  constexpr std::size_t period = 40;
  const Picture patch = Picture::random({period, period, 1, Depth::U16});
  Picture wall({1200, 1000, 1, Depth::U16});
  for (std::size_t i = 0; i < wall.values.size(); ++i) wall.values[i] = patch.at(i % period, i / 1200 % period, 0);

  // Away from the edges, the result must repeat as the input does.
  const Picture got = render(wall, "--blur 2 --contrast 0.7 --sharpen 1");
  std::size_t breaks = 0;
  for (std::size_t y = period; y < 1000 - period; ++y) {
    for (std::size_t x = period; x < 1200 - period; ++x) {
      if (got.at(x, y, 0) != got.at(period + x % period, period + y % period, 0)) ++breaks;
    }
  }
  CHECK(breaks == 0);
}

}  // namespace
}  // namespace gpuc::test
