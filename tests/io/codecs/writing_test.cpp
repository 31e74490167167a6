#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "io/codecs/formats.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

using namespace std::string_literals;

Picture read_by_imagemagick(const Sandbox& box, const std::string& name, std::size_t channels) {
  const char* samples = std::array{"gray", "graya", "rgb", "rgba"}.at(channels - 1);
  const std::string output =
      box.shell_ok(fmt::format("convert {} -set colorspace sRGB -depth 16 -endian LSB -write {}:samples "
                               "-format '%w %h' info:",
                               name, samples))
          .out;
  const Image image{
      .pixels = make_pixels({std::stoul(output), std::stoul(output.substr(output.find(' '))), channels, Depth::U16})};
  const std::string bytes = box.read("samples");
  REQUIRE(bytes.size() == image.pixels.bytes().size());
  std::ranges::copy(bytes_of(bytes), image.pixels.bytes().begin());
  return Picture(image);
}

// Smooth enough for a lossy format to hold closely.
Picture gradient(std::size_t channels) {
  Picture picture({64, 48, channels});
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    const std::size_t pixel = i / channels;
    const std::size_t level = pixel % 64 + pixel / 64 * (i % channels) + 20;
    picture.values[i] = static_cast<double>(level) / 255;
  }
  return picture;
}

TEST_CASE("every layout of every lossless writer is read back, by gpuc and by ImageMagick") {
  const Sandbox box;
  if (!box.has_or_skip("convert -version")) return;
  for (const std::string extension : {"png", "tif", "webp", "pnm", "pgm", "ppm", "pam", "bmp", "tga"}) {
    const Codec& traits = codec_of(value_named(image_formats, extension).value());
    for (const std::size_t channels : traits.channels) {
      for (const Depth depth : traits.depths) {
        const Picture input = Picture::random({13, 6, channels, depth});
        INFO(extension, " ", shape_of(input));
        const std::string name = "out." + extension;
        imgproc_ok(box, "--lossless - " + name, input.file("npy"));
        CHECK(load(box, name).layout == input.layout);
        CHECK(distance(load(box, name), input) == 0);
        CHECK(distance(read_by_imagemagick(box, name, channels), input) <= (depth == Depth::F32 ? 1 : 1e-6));
      }
    }
  }
}

TEST_CASE("the lossy writers are read back closely by ImageMagick") {
  const Sandbox box;
  if (!box.has_or_skip("convert -version")) return;
  for (const auto& [name, channels] :
       {std::pair{"out.jpg"s, 1U}, {"out.jpg", 3U}, {"out.webp", 3U}, {"out.webp", 4U}}) {
    imgproc_ok(box, "- " + name, gradient(channels).file("npy"));
    CHECK(distance(read_by_imagemagick(box, name, channels), gradient(channels)) <= 6 * 257);
  }
  const Picture light = Picture::random({13, 6, 3, Depth::F32});
  imgproc_ok(box, "- out.hdr", light.file("npy"));
  CHECK(distance(read_by_imagemagick(box, "out.hdr", 3), light) <= 65535 / 128.0);

  imgproc_ok(box, "- out.pbm", Picture::of({11, 2, 1}, {0, 127, 128}).file("npy"));
  CHECK(distance(read_by_imagemagick(box, "out.pbm", 1), Picture::of({11, 2, 1}, {0, 0, 255})) == 0);
}

TEST_CASE("NumPy reads the arrays") {
  const Sandbox box;
  if (!box.has_or_skip("python3 -c 'import numpy'")) return;
  imgproc_ok(box, "- a.npy", "P3 2 1 255 1 2 3 4 5 6");
  imgproc_ok(box, "- b.npy", "P2 1 2 65535 1 300");
  imgproc_ok(box, "--depth 32 - c.npy", "P2 2 1 1 0 1");
  const Outcome shown = box.shell_ok(
      "python3 -c 'import numpy\nfor n in \"abc\": a = numpy.load(n + \".npy\"); print(a.dtype, a.round(5).tolist())'");
  CHECK(shown.out == "uint8 [[[1, 2, 3], [4, 5, 6]]]\nuint16 [[1], [300]]\nfloat32 [[0.0, 1.0]]\n");
}

TEST_CASE("a PNG of many strips is the same at each level, and on any number of threads") {
  const Sandbox box;
  Picture input = Picture::random({300, 400, 3, Depth::U16});
  std::fill_n(input.values.begin(), input.values.size() / 2, 1);
  box.write("in.ppm", input.file("ppm"));
  std::map<int, std::size_t> sizes;
  for (const int level : {0, 1, 2, 3, 4, 9}) {
    CAPTURE(level);
    const std::string file = imgproc_ok(box, fmt::format("--compression {} -j 1 --format png in.ppm -", level)).out;
    CHECK(distance(Picture(decoded(file)), input) == 0);  // The decoder is libpng, and the encoder is not.
    CHECK((imgproc_ok(box, fmt::format("--compression {} -j 5 --format png in.ppm -", level)).out == file));
    sizes[level] = file.size();
  }
  CHECK(sizes[0] > input.layout.bytes());
  CHECK(sizes[1] < sizes[0] * 2 / 3);
  CHECK(sizes[9] <= sizes[1]);
}

TEST_CASE("a 16-bit ramp is identical at 16 bits, and divided by 257 at 8") {
  const Sandbox box;
  Picture ramp({256, 256, 1, Depth::U16});
  for (std::size_t i = 0; i < ramp.values.size(); ++i) ramp.values[i] = static_cast<double>(i) / 65535;
  for (const char* extension : {"png", "pgm"}) {
    const std::string file = ramp.file(extension);
    CHECK((imgproc_ok(box, "- -", file).out == file));
    CHECK(distance(Picture(decoded(imgproc_ok(box, "--depth 8 - -", file).out)), ramp) <= 0.5);
  }
}

TEST_CASE("JPEG keeps its input's quality and subsampling, unless told otherwise") {
  const Sandbox box;
  if (!box.has_or_skip("convert -version")) return;
  box.write("in.png", gradient(3).file("png"));
  box.shell_ok("convert in.png -quality 63 -sampling-factor 2x1 in.jpg");
  const auto coding = [&](const std::string& arguments) {
    imgproc_ok(box, arguments + " out.jpg");
    return box.shell_ok("identify -format '%Q %[jpeg:sampling-factor]' out.jpg").out;
  };
  CHECK(coding("in.png") == "90 2x2,1x1,1x1");
  CHECK(coding("--brightness 0.6 in.jpg") == "63 2x1,1x1,1x1");
  CHECK(coding("--quality 40 in.jpg") == "40 2x1,1x1,1x1");
  CHECK(coding("--subsampling 444 in.jpg") == "63 1x1,1x1,1x1");
  CHECK(coding("--subsampling 422 --quality 100 in.png") == "100 2x1,1x1,1x1");
}

TEST_CASE("what a format cannot hold is brought to the nearest that it can") {
  const Sandbox box;
  box.write("in.png", Picture::of({8, 8, 2, Depth::U16}, {0, 0}).file("png"));
  const std::map<std::string, std::string> shapes{{"jpg", "8x8x1/8"},  {"webp", "8x8x4/8"}, {"ppm", "8x8x3/16"},
                                                  {"bmp", "8x8x4/8"},  {"tga", "8x8x4/8"},  {"hdr", "8x8x3/32"},
                                                  {"pnm", "8x8x1/16"}, {"tif", "8x8x2/16"}};
  for (const auto& [extension, shape] : shapes) {
    imgproc_ok(box, "in.png out." + extension);
    CHECK(shape_of(load(box, "out." + extension)) == shape);
  }
  CHECK(distance(load(box, "out.jpg"), Picture::of({8, 8, 1}, {255})) == 0);
  CHECK(imgproc(box, "--resize 20000x1! in.png wide.webp").err == Holding{"WebP holds at most 16383 pixels a side"});
}

}  // namespace
}  // namespace gpuc::test
