// One input and one output: the options, and what happens to the files.

#include "support/picture.hpp"

namespace gpuc::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

TEST_ON_BOTH_PATHS("a photograph is graded, and --verify agrees") {
  const Sandbox box;
  box.write("in.png", Picture::of({50, 40, 3}, {200, 60, 50}).file("png"));
  const Outcome outcome = imgproc_ok(box, "--brightness 0.6 --verify in.png out.png");
  CHECK(outcome.out.empty());
  CHECK(outcome.err == Holding{"in.png: verified 2000 pixels against float64"});
  CHECK(distance(load(box, "out.png"), Picture::of({50, 40, 3}, {206.4, 73.5, 63.1})) <= 0.56);
}

TEST_CASE("the format comes from --format, else the extension, else the input's content") {
  const Sandbox box;
  box.write("really-png.jpg", Picture::random({8, 8, 3}).file("png"));
  const auto format_of = [&](const std::string& flags, const std::string& name) {
    const Outcome outcome = imgproc_ok(box, flags + " really-png.jpg " + name);
    return decoded(name == "-" ? outcome.out : box.read(name)).format;
  };
  CHECK(format_of("--format BMP", "a.tif") == ImageFormat::Bmp);
  CHECK(format_of("", "a.JPEG") == ImageFormat::Jpeg);
  CHECK(format_of("", "a") == ImageFormat::Png);
  CHECK(format_of("", "-") == ImageFormat::Png);
}

TEST_CASE("bad usage is exit 2, with one line that says what was expected") {
  const Sandbox box;
  box.write("in.png", Picture({8, 8, 3}).file("png"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--brightness 1.5 in.png o.png", "--brightness: expected a number from 0 to 1, not '1.5'"},
      {"--saturation -0.1 in.png o.png", "from 0 to 1"},
      {"--contrast nan in.png o.png", "from 0 to 1"},
      {"--exposure 0,5 in.png o.png", "from -20 to 20"},
      {"--quality 0 in.png o.jpg", "a whole number from 1 to 100"},
      {"--rotate left in.png o.png", "-360 to 360"},
      {"--crop 0x5 in.png o.png", "WxH+X+Y"},
      {"--filter sinc in.png o.png", "lanczos3, bicubic, bilinear, box, nearest"},
      {"--background #12 in.png o.png", "#RRGGBB"},
      {"--raw 8x8:nv12 in.png o.png", "rgb24"},
      {"--shard 0/4 in.png -o o/", "K from 1 to N"},
      {"--shard 5/4 in.png -o o/", "K from 1 to N"},
      {"--depth 16 in.png o.jpg", "o.jpg: JPEG holds a --depth of 8, not 16"},
      {"--channels 4 in.png o.jpg", "JPEG holds 1 or 3 --channels"},
      {"in.png o.heic", "HEIC is read but not written"},
      {"in.png o.xyz", "unknown picture format 'xyz'"},
      {"in.png", "needs IN and OUT"},
      {"in.png in.png o.png", "needs IN and OUT"},
      {"in.png in.png -o o.png", "several inputs need -o with a folder"},
      {"- -o o/", "stdin has no name"},
      {"--json in.png -", "cannot both go to stdout"},
      {"--export-cube - in.png -", "only one output can go to stdout"},
      {"--lut - - o.png", "only one input can come from stdin"},
      {"--cube-size 300 --export-cube o.cube", "from 2 to 256"},
  };
  for (const auto& bad : cases) {
    INFO(bad.first);
    const Outcome outcome = imgproc(box, bad.first);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Holding{bad.second});
    CHECK(outcome.err.find('\n') + 1 == outcome.err.size());
    CHECK(box.files() == std::vector{"in.png"s});
  }
}

TEST_CASE("the output may be the input, directly or through a link") {
  const Sandbox box;
  const Picture original = Picture::random({8, 6, 3});
  box.write("photo.png", original.file("png"));
  fs::permissions(box.path("photo.png"), fs::perms(0640));
  fs::create_symlink("photo.png", box.path("link.png"));
  imgproc_ok(box, "--rotate 90 photo.png photo.png");
  CHECK(shape_of(load(box, "photo.png")) == "6x8x3/8");
  imgproc_ok(box, "--rotate 90 photo.png link.png");
  imgproc_ok(box, "--rotate 180 link.png -o .");
  CHECK(distance(load(box, "photo.png"), original) == 0);
  CHECK(fs::is_symlink(box.path("link.png")));
  CHECK(fs::status(box.path("photo.png")).permissions() == fs::perms(0640));

  CHECK(imgproc(box, "--crop 1x1+99+99 photo.png link.png").status == 1);
  CHECK(distance(load(box, "photo.png"), original) == 0);
}

TEST_CASE("a write that fails is exit 1, with no partial file and the original intact") {
  const Sandbox box;
  const std::string original = Picture::random({100, 100, 3}).file("png");
  box.write("in.png", original);
  for (const std::string extension : {"png", "jpg", "tif", "webp", "ppm", "bmp", "tga", "hdr", "npy"}) {
    INFO(extension);
    const Outcome limited = box.shell("ulimit -f 2; gpuc imgproc --flip h in.png in." + extension);
    CHECK(limited.status == 1);
    CHECK(limited.err == "gpuc: in." + extension + ": cannot write: File too large\n");
    const Outcome full = imgproc(box, "in.png /dev/full --format " + extension);
    CHECK(full.status == 1);
    CHECK(full.err == Holding{"No space left"});
  }
  CHECK(box.files() == std::vector{"in.png"s});
  CHECK((box.read("in.png") == original));
}

}  // namespace
}  // namespace gpuc::test
