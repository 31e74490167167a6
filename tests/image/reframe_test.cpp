#include <random>

#include <fmt/core.h>

#include "image/render.hpp"

namespace gpuc::test {
namespace {

using Point = std::array<std::size_t, 2>;

Picture remapped(const Picture& from, Point size, const std::function<Point(std::size_t, std::size_t)>& source_of) {
  Picture to({size[0], size[1], from.layout.channels, from.layout.depth});
  for (std::size_t y = 0; y < size[1]; ++y) {
    for (std::size_t x = 0; x < size[0]; ++x) {
      const auto [u, v] = source_of(x, y);
      for (std::size_t c = 0; c < to.layout.channels; ++c) to.at(x, y, c) = from.at(u, v, c);
    }
  }
  return to;
}

Picture turned(Picture p, std::size_t quarters_clockwise) {
  for (std::size_t i = 0; i < quarters_clockwise; ++i) {
    p = remapped(p, {p.layout.height, p.layout.width},
                 [&](std::size_t x, std::size_t y) { return Point{y, p.layout.height - 1 - x}; });
  }
  return p;
}

Picture mirrored(const Picture& p) {
  return remapped(p, {p.layout.width, p.layout.height},
                  [&](std::size_t x, std::size_t y) { return Point{p.layout.width - 1 - x, y}; });
}

// EXIF describes each orientation as a mirror, or none, and then a turn.
Picture upright(const Picture& stored, int orientation) {
  constexpr std::array<std::size_t, 8> quarters{0, 0, 2, 2, 3, 1, 1, 3};
  const bool mirrors = orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7;
  return turned(mirrors ? mirrored(stored) : stored, quarters.at(static_cast<std::size_t>(orientation - 1)));
}

TEST_ON_BOTH_PATHS("each EXIF orientation comes out upright, unless asked otherwise") {
  const Picture stored = Picture::random({13, 7, 3});
  for (int orientation = 1; orientation <= 8; ++orientation) {
    CAPTURE(orientation);
    CHECK(distance(render(stored, "", {.orientation = orientation}), upright(stored, orientation)) == 0);
    CHECK(distance(render(stored, "--no-auto-orient", {.orientation = orientation}), stored) == 0);
  }
}

TEST_ON_BOTH_PATHS("orientation, crop, turn and flip apply in that order") {
  std::mt19937 random(3);
  for (unsigned round = 0; round < 80; ++round) {
    const PixelLayout layout{1 + random() % 70, 1 + random() % 40, round % 2 == 0 ? 3U : 2U,
                             round % 2 == 0 ? Depth::U8 : Depth::U16};
    const Picture stored = Picture::random(layout, round);
    const int orientation = 1 + static_cast<int>(random() % 8);
    Picture wanted = upright(stored, orientation);
    const Point corner{random() % wanted.layout.width, random() % wanted.layout.height};
    const Point size{1 + random() % (wanted.layout.width - corner[0]),
                     1 + random() % (wanted.layout.height - corner[1])};
    const std::size_t quarters = random() % 4;
    const bool vertical = random() % 2 == 0;
    wanted = remapped(wanted, size, [&](std::size_t x, std::size_t y) { return Point{x + corner[0], y + corner[1]}; });
    wanted = turned(mirrored(turned(wanted, quarters)), vertical ? 2 : 0);

    const std::string flags = fmt::format("--flip {} --rotate {} --crop {}x{}+{}+{}", vertical ? 'v' : 'h',
                                          90 * quarters, size[0], size[1], corner[0], corner[1]);
    INFO(shape_of(stored), " ", orientation, " ", flags);
    CHECK(distance(render(stored, flags, {.orientation = orientation}), wanted) == 0);
  }
}

TEST_CASE("a crop is clipped to the picture with a notice, and fails outside it") {
  const Sandbox box;
  box.write("in.png", Picture::random({20, 10, 3}).file("png"));
  CHECK(imgproc_ok(box, "--crop 50x4+15+1 in.png out.png").err == Holding{"in.png: the crop runs past the edge"});
  CHECK(shape_of(load(box, "out.png")) == "5x4x3/8");
  const Outcome outside = imgproc(box, "--crop 5x5+20+0 in.png other.png");
  CHECK(outside.status == 1);
  CHECK(outside.err == Holding{"outside the picture, which is 20x10"});
  CHECK(!box.exists("other.png"));
}

}  // namespace
}  // namespace gpuc::test
