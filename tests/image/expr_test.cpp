#include "image/render.hpp"

namespace gpuc::test {
namespace {

TEST_SUITE("device") {
  TEST_CASE("an expression works on linear light, after the grade") {
    const Picture input = Picture::random({37, 21, 4, Depth::U16});
    const Picture wanted = map_colours(map_samples(input, srgb_decode), [](Rgb c) {
      return Rgb{srgb_encode(c[2] / 2 + 0.25), srgb_encode(c[1] / 2 + 0.25), srgb_encode(c[0] / 2 + 0.25)};
    });
    const Picture got = render(input, "--expr vec3 s = c.bgr; c.rgb = s + 0.25 // a comment --exposure -1");
    CHECK(distance(got, wanted) <= tolerance(Depth::U16));
  }

  TEST_CASE("an expression knows its place in the finished picture") {
    const Picture got = render(Picture({30, 20, 3, Depth::F32}), "--rotate 90 --channels 4 --expr c = vec4(xy, size);");
    Picture wanted({20, 30, 4, Depth::F32});
    for (std::size_t i = 0; i < wanted.values.size(); ++i) {
      wanted.values[i] = static_cast<double>(std::array<std::size_t, 4>{i / 4 % 20, i / 80, 20, 30}[i % 4]);
    }
    CHECK(distance(got, wanted) == 0);
  }

  TEST_CASE("an expression goes into a LUT only if colour alone decides it") {
    const Sandbox box;
    CHECK(imgproc_ok(box, "--expr c.xy=c.yx --export-cube - --cube-size 2").out ==
          Holding{"0.000000\n0.000000 1.000000 0.000000\n1.0"});
    const Outcome outcome = imgproc(box, "--expr c.r*=xy.x/size.x --export-cube out.cube");
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Holding{"--expr depends on where a pixel is"});
    CHECK(box.files().empty());
  }

  TEST_CASE("NaN and infinity from an expression are stored as black and white") {
    const Picture got = render(Picture({4, 4, 3}),
                               "--expr c.rgb = uintBitsToFloat(uvec3(0x7fc00000, 0x7f800000, 0xff800000) + uint(c.r))");
    CHECK(distance(got, Picture::of({4, 4, 3}, {0, 255, 0})) == 0);
  }

  TEST_CASE("a mistake in an expression is one usage error, with its line") {
    const Sandbox box;
    for (const char* name : {"a.png", "b.png"}) box.write(name, Picture({4, 4, 3}).file("png"));
    const Outcome outcome = box.run({"imgproc", "--expr", "c.r = 1;\nc.g = nonesuch", "a.png", "b.png", "-o", "out/"});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Holding{"--expr:2:"});
    CHECK(outcome.err == Holding{"nonesuch"});
    CHECK(outcome.err.find('\n') + 1 == outcome.err.size());
    CHECK(!box.exists("out"));
  }
}

TEST_CASE("an expression says that it needs Vulkan") {
  const Sandbox box;
  const Outcome outcome = imgproc(box, "--expr c.r=1 in.png out.png");
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Holding{"--expr needs Vulkan"});
}

}  // namespace
}  // namespace gpuc::test
