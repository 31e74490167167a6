// Applying look-up tables, and exporting them.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "image/render.hpp"
#include "io/cube.hpp"

namespace gpuc::test {
namespace {

// A table is a picture here: one row of RGB entries.
Picture random_table(std::size_t entries, unsigned seed) { return Picture::random({entries, 1, 3, Depth::F32}, seed); }

std::string rows_of(const Picture& table) {
  std::string text;
  for (std::size_t i = 0; i < table.layout.width; ++i) {
    text += fmt::format("{} {} {}\n", table.at(i, 0, 0), table.at(i, 0, 1), table.at(i, 0, 2));
  }
  return text;
}

Rgb through_curves(const Picture& table, Rgb c) {
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double place = clamped(c[channel]) * static_cast<double>(table.layout.width - 1);
    c[channel] = 0;
    for (std::size_t i = 0; i < table.layout.width; ++i) {
      c[channel] += std::max(0.0, 1 - std::abs(place - static_cast<double>(i))) * table.at(i, 0, channel);
    }
  }
  return c;
}

// As a sum over every lattice point. Where cubes are cut into tetrahedra about their grey diagonal, a point's weight
// falls with the spread of the offsets from it, 0 counted among them.
Rgb through_lattice(const Picture& table, std::size_t size, const Rgb& c) {
  Rgb sum{};
  for (std::size_t i = 0; i < table.layout.width; ++i) {
    const std::array point{i % size, i / size % size, i / size / size};
    std::array<double, 4> offsets{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      offsets[axis] = clamped(c[axis]) * static_cast<double>(size - 1) - static_cast<double>(point[axis]);
    }
    const double weight = std::max(0.0, 1 - (std::ranges::max(offsets) - std::ranges::min(offsets)));
    for (std::size_t channel = 0; channel < 3; ++channel) sum[channel] += weight * table.at(i, 0, channel);
  }
  return sum;
}

// With greys and corners, which lie on the faces between tetrahedra.
Picture colours() {
  Picture picture = Picture::random({50, 20, 4, Depth::U16});
  for (std::size_t x = 0; x < 50; ++x) {
    picture.at(x, 0, 1) = picture.at(x, 0, 2) = picture.at(x, 0, 0);
    picture.at(x, 1, x % 3) = picture.at(x, 1, (x + 1) % 3);
    for (std::size_t c = 0; c < 3; ++c) picture.at(x, 2, c) = static_cast<double>(x >> c & 1);
  }
  return picture;
}

TEST_ON_BOTH_PATHS("1D and 3D tables are interpolated, alone and together") {
  const Picture input = colours();
  const Picture curves = random_table(9, 1);
  const Picture lattice = random_table(125, 2);
  const auto check = [&](const std::string& cube, const std::function<Rgb(Rgb)>& reference) {
    INFO(cube.substr(0, 40));
    CHECK(distance(render(input, "--lut a.cube", {.cube = cube}), map_colours(input, reference)) <= 2);
  };
  check("LUT_1D_SIZE 9\n" + rows_of(curves), [&](Rgb c) { return through_curves(curves, c); });
  check("LUT_3D_SIZE 5\n" + rows_of(lattice), [&](Rgb c) { return through_lattice(lattice, 5, c); });
  check("LUT_1D_SIZE 9\nLUT_3D_SIZE 5\n" + rows_of(curves) + rows_of(lattice),
        [&](Rgb c) { return through_lattice(lattice, 5, through_curves(curves, c)); });
  check("DOMAIN_MIN 0.25 0 -1\nDOMAIN_MAX 0.75 2 1\nLUT_3D_SIZE 5\n" + rows_of(lattice),
        [&](Rgb c) { return through_lattice(lattice, 5, {2 * c[0] - 0.5, c[1] / 2, (c[2] + 1) / 2}); });
  check("LUT_1D_SIZE 2\n-1 -1 -1\n2 2 2\n",
        [&](Rgb c) { return Rgb{clamped(3 * c[0] - 1), clamped(3 * c[1] - 1), clamped(3 * c[2] - 1)}; });
}

TEST_ON_BOTH_PATHS("a table sees the values as they are stored") {
  const RenderSetup halve{.cube = "LUT_1D_SIZE 2\nDOMAIN_MAX 4 4 4\n0 0 0\n2 2 2\n"};
  Picture profiled = colours();
  profiled.icc = adobe_rgb.profile();
  const Picture floats = map_samples(Picture::random({9, 9, 3, Depth::F32}), [](double v) { return 4 * v; });
  for (const Picture& input : {profiled, floats}) {
    const Picture wanted = map_samples(input, [](double value) { return value / 2; });
    CHECK(distance(render(input, "--lut a.cube", halve), wanted) <= tolerance(input.layout.depth));
  }
}

TEST_CASE("grey stays grey under a table that keeps it so") {
  const Picture grey = Picture::random({9, 9, 1});
  CHECK(render(grey, "--lut a.cube", {.cube = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"}).layout.channels == 1);
  CHECK(render(grey, "--lut a.cube", {.cube = "LUT_1D_SIZE 2\n0 0 0\n1 1 0.5\n"}).layout.channels == 3);
}

TEST_ON_BOTH_PATHS("an exported cube holds the colour operations and no others") {
  const Sandbox box;
  CHECK(imgproc_ok(box, "--exposure -1 --blur 3 --rotate 90 --export-cube dark.cube --cube-size 5").err ==
        Holding{"it leaves out --rotate, --blur\n"});
  const Cube cube = parse_cube(box.read("dark.cube"), "dark.cube");
  REQUIRE(cube.lattice.values.size() == 375);
  for (std::size_t i = 0; i < 375; ++i) {
    const std::size_t step = i / 3 / std::array<std::size_t, 3>{1, 5, 25}[i % 3] % 5;
    CHECK(std::abs(cube.lattice.values[i] - srgb_encode(srgb_decode(static_cast<double>(step) / 4) / 2)) < 1e-5);
  }

  const std::string look = "--temperature 0.6 --brightness 0.45 --contrast 0.6 --saturation 0.4";
  const Picture input = Picture::random({50, 20, 3});
  const std::string exported = imgproc_ok(box, look + " --export-cube -").out;
  CHECK(exported == Holding{"LUT_3D_SIZE 33\n"});
  CHECK(distance(render(input, "--lut a.cube", {.cube = exported}), render(input, look)) <= 3.001);
}

TEST_CASE("ffmpeg applies an exported cube as gpuc does") {
  const Sandbox box;
  if (!box.has_or_skip("ffmpeg -version")) return;
  box.write("in.ppm", Picture::random({50, 20, 3}).file("ppm"));
  imgproc_ok(box, "--preset vivid --tint 0.6 --export-cube look.cube");
  imgproc_ok(box, "--lut look.cube in.ppm ours.ppm");
  box.shell_ok("ffmpeg -v error -i in.ppm -vf lut3d=look.cube:interp=tetrahedral theirs.ppm");
  CHECK(distance(load(box, "ours.ppm"), load(box, "theirs.ppm")) <= 1.001);
}

}  // namespace
}  // namespace gpuc::test
