// Changes of depth, channels and colour space.

#include <cmath>

#include <fmt/core.h>

#include "image/render.hpp"

namespace gpuc::test {
namespace {

// Alpha is removed by blending the stored values with the background, and colour by taking the luminance.
Picture with_channels(const Picture& from, std::size_t channels, const Rgb& background = {1, 1, 1}) {
  const PixelLayout& in = from.layout;
  Picture to({in.width, in.height, channels, in.depth});
  for (std::size_t x = 0; x < in.width * in.height; ++x) {
    const double alpha = in.has_alpha() ? from.at(x, 0, in.channels - 1) : 1;
    Rgb c{};
    for (std::size_t i = 0; i < 3; ++i) {
      c[i] = from.at(x, 0, in.has_colour() ? i : 0);
      if (!to.layout.has_alpha()) c[i] = c[i] * alpha + background[i] * (1 - alpha);
    }
    if (channels < 3)
      c[0] = srgb_encode(dot({srgb_decode(c[0]), srgb_decode(c[1]), srgb_decode(c[2])}, rec709_luminance));
    for (std::size_t i = 0; i < channels; ++i)
      to.at(x, 0, i) = to.layout.has_alpha() && i + 1 == channels ? alpha : c[i];
  }
  return to;
}

Picture in_srgb(const Picture& picture, const RgbSpace& space) {
  return map_samples(map_colours(picture, [&](Rgb c) { return space.to_linear_srgb(c); }),
                     [](double light) { return srgb_encode(clamped(light)); });
}

TEST_ON_BOTH_PATHS("every channel count converts to every other") {
  for (std::size_t from = 1; from <= 4; ++from) {
    const Picture input = Picture::random({19, 7, from});
    for (std::size_t to = 1; to <= 4; ++to) {
      INFO(from, " to ", to);
      const Picture got = render(input, fmt::format("--channels {}", to));
      CHECK(distance(got, with_channels(input, to)) <= tolerance(Depth::U8));
    }
  }
}

TEST_ON_BOTH_PATHS("alpha is flattened onto the background, however that is spelled") {
  const Picture input = Picture::random({19, 7, 4});
  for (const std::string colour : {"#ff8800", "F80", "255,136,0"}) {
    const Picture got = render(input, "--channels 3 --background " + colour);
    CHECK(distance(got, with_channels(input, 3, {1, 136 / 255.0, 0})) <= tolerance(Depth::U8));
  }
}

TEST_ON_BOTH_PATHS("depths convert by scaling, and floats are linear") {
  for (const Depth from : {Depth::U8, Depth::U16, Depth::F32}) {
    const Picture input = Picture::random({41, 23, 2, from});
    for (const Depth to : {Depth::U8, Depth::U16, Depth::F32}) {
      const Picture got = render(input, fmt::format("--depth {}", static_cast<int>(to)));
      INFO(shape_of(input), " to ", shape_of(got));
      CHECK(got.layout.depth == to);
      if ((from == Depth::F32) == (to == Depth::F32)) {
        CHECK(distance(got, input) <= (to < from ? 0.5 : 1e-9));
      } else {
        CHECK(distance(got, map_samples(input, to == Depth::F32 ? srgb_decode : srgb_encode)) <= tolerance(to));
      }
    }
  }
}

TEST_ON_BOTH_PATHS("a picture is converted to sRGB when its profile is dropped") {
  for (const RgbSpace& space : {display_p3, adobe_rgb, prophoto, linear_p3}) {
    Picture input = Picture::random({40, 25, 3});
    input.icc = space.profile();
    for (const char* flags : {"--srgb", "--metadata none", "--metadata copyright"}) {
      INFO("gamma ", space.gamma, " ", flags);
      const Picture got = render(input, flags);
      CHECK(distance(got, in_srgb(input, space)) <= 1.5);
      CHECK(got.icc.empty());
    }
    CHECK(render(input, "--metadata no-gps").icc == input.icc);
  }
  Picture red = Picture::of({1, 1, 3}, {185, 72, 58});
  red.icc = display_p3.profile();
  CHECK(distance(render(red, "--metadata none"), Picture::of({1, 1, 3}, {200, 60, 50})) <= 2);
}

TEST_CASE("a profile is dropped when it would no longer describe the result") {
  Picture input = Picture::random({40, 25, 3});
  input.icc = adobe_rgb.profile();
  const Picture floats = render(input, "--depth 32");
  CHECK(floats.icc.empty());
  CHECK(distance(floats, map_colours(input, [](Rgb c) { return adobe_rgb.to_linear_srgb(c); })) <= 1e-3);
  CHECK(render(input, "--channels 1").icc.empty());

  const Sandbox box;
  const Picture plain(decoded(imgproc_ok(box, "--format ppm - -", input.file("png")).out));
  CHECK(distance(plain, in_srgb(input, adobe_rgb)) <= 1.5);
}

TEST_CASE("the background is an sRGB colour in any profile") {
  Picture clear({2, 2, 4});
  clear.icc = display_p3.profile();
  CHECK(distance(render(clear, "--channels 3 --background 200,60,50"), Picture::of({2, 2, 3}, {185, 72, 58})) <= 1.001);
}

TEST_CASE("an sRGB profile changes nothing, however it is written") {
  const Picture plain = Picture::random({40, 25, 3, Depth::U16});
  for (const RgbSpace& space : {srgb, RgbSpace{srgb.to_xyz, 0, 1024}}) {
    Picture tagged = plain;
    tagged.icc = space.profile();
    CHECK(distance(render(tagged, "--srgb"), plain) == 0);
    CHECK(distance(render(tagged, "--saturation 0.8"), render(plain, "--saturation 0.8")) == 0);
  }
}

TEST_CASE("a grey profile stays until an operation needs linear light") {
  for (const Depth depth : {Depth::U8, Depth::U16}) {
    Picture input = Picture::random({40, 25, 2, depth});
    input.icc = grey_profile(1.5);
    const Picture flipped = render(render(input, "--flip h"), "--flip h");
    CHECK(flipped.icc == input.icc);
    CHECK(distance(flipped, input) == 0);

    const Picture darker = render(input, "--exposure -1");
    CHECK(darker.icc.empty());
    const Picture wanted = map_samples(input, [](double v) { return srgb_encode(std::pow(v, 1.5) / 2); });
    CHECK(distance(darker, wanted) <= (depth == Depth::U8 ? 1 : 12));  // It is rounded in linear light on the way.
  }
}

TEST_CASE("a profile made of tables is converted to sRGB before grading") {
  Picture input = Picture::random({40, 25, 4, Depth::U16});
  input.icc = table_profile("RGB ", srgb);
  CHECK(render(input, "--rotate 180").icc == input.icc);
  const Picture darker = render(input, "--exposure -1 --depth 8");
  CHECK(darker.icc.empty());
  CHECK(distance(darker, map_samples(input, [](double light) { return srgb_encode(light / 2); })) <= 1);
}

TEST_CASE("CMYK is converted by its profile, or as plain ink without one") {
  for (const Depth depth : {Depth::U8, Depth::U16}) {
    Picture ink({4, 1, 4, depth});
    ink.values = {0, 0, 0, 0, 0, 0, 0, 0.6, 0.2, 0, 0, 0, 0, 1, 1, 0};
    Picture light({4, 1, 3, depth});
    light.values = {1, 1, 1, 0.4, 0.4, 0.4, 0.8, 1, 1, 1, 0, 0};
    CHECK(distance(render(ink, "", {.cmyk = true}), light) <= 0.5);

    ink.icc = table_profile("CMYK", srgb);
    const Picture got = render(ink, "--depth 8", {.cmyk = true});
    CHECK(got.icc.empty());
    CHECK(distance(got, map_samples(light, srgb_encode)) <= 1.5);
  }
}

TEST_CASE("a profile that is damaged, or for other channels, is dropped with a notice") {
  const Sandbox box;
  Bytes cut = display_p3.profile();
  cut.resize(200);
  for (const Bytes& icc : {cut, grey_profile(2), Bytes(300, 7)}) {
    Picture input = Picture::random({8, 8, 3});
    input.icc = icc;
    const Outcome outcome = imgproc_ok(box, "- -", input.file("png"));
    CHECK(outcome.err == Holding{"ignoring its colour profile"});
    const Picture got(decoded(outcome.out));
    CHECK(got.icc.empty());
    CHECK(distance(got, input) == 0);
  }
}

TEST_CASE("real profiles convert as ImageMagick converts them") {
  const Sandbox box;
  const auto corpus = corpus_or_skip();
  if (!corpus || !box.has_or_skip("convert -version")) return;
  box.write("srgb.icc", text_of(srgb.profile()));
  for (const char* name : {"derived/adobergb.jpg", "derived/displayp3.jpg", "derived/prophoto16.png",
                           "jpeg-variety/sideways_bench.jpg", "jpeg-camera/apple_gainmap_old.jpg"}) {
    INFO(name);
    box.write("in", read_file(*corpus / name));
    imgproc_ok(box, "--srgb --depth 8 in ours.png");
    box.shell_ok("convert in -auto-orient -profile srgb.icc -depth 16 theirs.ppm");
    CHECK(distance(load(box, "ours.png"), load(box, "theirs.ppm")) <= 2);
  }
}

}  // namespace
}  // namespace gpuc::test
