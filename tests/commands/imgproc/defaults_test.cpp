// What imgproc does with a command line that may not mean what it says.

#include "support/picture.hpp"

namespace gpuc::test {
namespace {

using namespace std::string_literals;

void write_two_photos(const Sandbox& box) {
  box.write("a.jpg", Picture::random({8, 6, 3}, 1).file("jpg"));
  box.write("b.jpg", Picture::random({9, 7, 3}, 2).file("jpg"));
}

TEST_CASE("a shell glob that matches two photos does not write one over the other") {
  const Sandbox box;
  write_two_photos(box);
  box.write(".hidden.jpg", "");
  box.write("notes.txt", "");
  imgproc_ok(box, "--tint 0.6 b.jpg b.jpg");
  const std::string second = box.read("b.jpg");
  for (const std::string& names : {"a.jpg b.jpg"s, "./a.jpg " + box.path("b.jpg").string()}) {
    const Outcome outcome = imgproc(box, names);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Holding{"use -o "});
  }
  imgproc_ok(box, "--skip-existing a.jpg b.jpg");
  CHECK((box.read("b.jpg") == second));

  SUBCASE("-o replaces anything") { imgproc_ok(box, "a.jpg -o b.jpg"); }
  SUBCASE("a third match shows that there was no glob") { box.write("c.jpg", ""); }
  SUBCASE("an empty file is no loss") { box.write("b.jpg", ""); }
  imgproc_ok(box, "a.jpg b.jpg");
  CHECK(shape_of(load(box, "b.jpg")) == "8x6x3/8");
}

TEST_CASE("gpuc's own output is replaced, until something else changes it") {
  Sandbox box;
  box.write("in.png", Picture::random({8, 6, 3}).file("png"));
  for (const char* line : {"in.png out.png", "--flip h in.png out.png", "--flip v out.png out.png", "in.png out.png"})
    imgproc_ok(box, line);
  box.write("out.png", Picture::random({8, 6, 3}, 2).file("png"));
  CHECK(imgproc(box, "in.png out.png").status == 2);
  box.environment["GPUC_CACHE_DIR"] = "/dev/null";
  imgproc_ok(box, "in.png out.png");
}

TEST_CASE("an output that replaces its input is synced to disk before it is renamed") {
  const Sandbox box;
  if (!box.has_or_skip("strace -o /dev/null true")) return;
  write_two_photos(box);
  const auto calls = [&](const std::string& output) {
    return box
        .shell("strace -f -o trace -e trace=fsync,/rename gpuc imgproc a.jpg -o " + output +
               " || true; grep -oE 'fsync|rename' trace | xargs")
        .out;
  };
  CHECK(calls("a.jpg") == "fsync rename fsync\n");
  CHECK(calls("b.jpg") == "rename\n");
}

TEST_CASE("flips and LUTs apply in turn, presets layer, and a saved preset keeps all that") {
  const Sandbox box;
  const std::string input = Picture::random({16, 12, 3}).file("ppm");
  const auto result = [&](const std::string& flags) { return imgproc_ok(box, flags + " - -", input).out; };
  box.write("half.cube", "LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5\n");
  box.write("invert.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
  box.write("both.cube", "LUT_1D_SIZE 2\n0.6 0.6 0.6\n0.2 0.2 0.2\n");
  box.write("squeeze.cube", "LUT_1D_SIZE 2\n0.4 0.4 0.4\n0.8 0.8 0.8\n");
  CHECK((result("--flip h --flip v") == result("--rotate 180")));
  CHECK((result("--lut squeeze.cube --lut invert.cube") == result("--lut both.cube")));
  CHECK((result("--tint 0.1 --tint 0.7") == result("--tint 0.7")));

  box.write("first.toml", "tint = 0.1\ncontrast = 0.7\nflip = 'v'");
  box.write("second.toml", "tint = 0.8");
  CHECK((result("--preset first.toml --preset second.toml --flip h") == result("--tint 0.8 --contrast 0.7 --flip h")));

  const std::string flags = "--flip h --flip v --lut half.cube --lut invert.cube";
  imgproc_ok(box, flags + " --save-preset saved.toml");
  CHECK((result("--preset saved.toml") == result(flags)));
}

TEST_CASE("a flag that no output can honour is refused, and a preset's key is ignored") {
  const Sandbox box;
  write_two_photos(box);
  for (const char* line :
       {"--lossless a.jpg o.jpg", "--lossless a.jpg -", "--lossless . -o o/", "--quality 50 a.jpg o.png",
        "--quality 50 --lossless a.jpg o.webp", "--subsampling 444 a.jpg o.webp", "--compression 9 a.jpg o.jpg"}) {
    const Outcome outcome = imgproc(box, line);
    CHECK_MESSAGE(outcome.status == 2, line);
    CHECK(outcome.err == Holding{"and the output is "});
  }
  CHECK(box.files().size() == 2);
  box.write("c.png", Picture::random({8, 6, 3}).file("png"));
  imgproc_ok(box, "--quality 50 --compression 9 . -o o/");
  imgproc_ok(box, "--lossless a.jpg o.png");

  box.write("p.toml", "lossless = true\ndepth = 16\nchannels = 4\ncompression = 9");
  CHECK((imgproc_ok(box, "--preset p.toml a.jpg -").out == imgproc_ok(box, "a.jpg -").out));
  CHECK(!decoded(imgproc_ok(box, "--preset p.toml --quality 50 --format webp a.jpg -").out).lossless);
}

TEST_CASE("a picture in a folder that cannot be read is an error for that file alone") {
  const Sandbox box;
  const std::string jpeg = Picture::random({8, 6, 3}).file("jpg");
  box.write("in/1.JPG", jpeg);
  box.write("in/1.NEF", Picture::random({4, 3, 3}).file("tif"));
  box.write("in/2.HEIC", "\0\0\0\x18"s + "ftypheic");
  box.write("in/3.heic", jpeg);
  box.write("in/notes.txt", "");
  const Outcome outcome = imgproc(box, "--json in -o out/{stem}.jpg");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Holding{"in/1.NEF: camera raw is not supported"});
  CHECK(outcome.out == Holding{"in/2.HEIC: damaged HEIF"});
  CHECK(box.files("out") == std::vector{"1.jpg"s, "3.jpg"s});
}

TEST_CASE("a batch that is resumed beside its originals passes over its own outputs") {
  for (const auto& [output, first, second] : {std::array{"{stem}-s.jpg", "a-s.jpg", "b-s.jpg"},
                                              {"{stem}.png", "a.png", "b.png"},
                                              {"{index}.jpg", "1.jpg", "2.jpg"},
                                              {"{stem}{index}.jpg", "a1.jpg", "b2.jpg"}}) {
    const Sandbox box;
    write_two_photos(box);
    const std::string line = "--skip-existing . -o "s + output;
    imgproc_ok(box, line + " --shard 1/2");
    CHECK(box.exists(first));
    imgproc_ok(box, line);
    imgproc_ok(box, line);
    CHECK(box.files().size() == 4);
    CHECK(shape_of(load(box, second)) == "9x7x3/8");
  }
}

TEST_CASE("an output's folder is made, unless the input is bad") {
  const Sandbox box;
  write_two_photos(box);
  imgproc_ok(box, "a.jpg -o new/deep/x.png");
  CHECK(box.exists("new/deep/x.png"));
  box.write("bad.jpg", "");
  CHECK(imgproc(box, "bad.jpg -o other/x.png").status == 1);
  CHECK(!box.exists("other"));
}

TEST_CASE("a mistake on the command line is explained, and writes nothing") {
  const Sandbox box;
  write_two_photos(box);
  for (const auto& [line, message] :
       std::vector<std::pair<std::string, std::string>>{{"-q 80 a.jpg o.jpg", "--quality 80"},
                                                        {"a.jpg -q 80", "--quality 80"},
                                                        {"-q80 a.jpg o.jpg", "--quality 80"},
                                                        {"-quality 80 a.jpg -o o/", "--quality 80"},
                                                        {"a.jpg -o o.jpg -o o.jpg", "would both be"},
                                                        {"a.jpg -o @x", "use ./@x"},
                                                        {"a.jpg @x", "use ./@x"},
                                                        {"--save-preset @x", "use ./@x"},
                                                        {"a.jpg b.jpg -o -", "-o 'out/'"},
                                                        {"a.jpg b.jpg -o /dev/null", "-o 'out/'"},
                                                        {"a.jpg b.jpg -o small", "-o 'small/'"}}) {
    const Outcome outcome = imgproc(box, line);
    CHECK_MESSAGE(outcome.status == 2, line);
    CHECK(outcome.err == Holding{message});
  }
  CHECK(box.files().size() == 2);
}

TEST_CASE("a size past the limit is refused before anything is planned for it [memory]") {
  const Sandbox box;
  write_two_photos(box);
  box.write("huge.pgm", "P5 1000000000 1000000000 255\n");
  for (const std::string line : {"--resize 1000000000x1000000000! a.jpg o.png", "--resize 900000000x1! a.jpg o.jpg",
                                 "--resize 1000000000x1000000000! a.jpg -o o/", "--blur 9 huge.pgm -o o/",
                                 "--blur 9 --raw 1000000000x1000000000:gray a.jpg o.raw"}) {
    const Outcome outcome = box.shell("ulimit -v 1048576 -t 1; gpuc --device auto imgproc " + line);
    CHECK_MESSAGE(outcome.status == 1, line);
    CHECK(outcome.err == Holding{" pixels"});
  }
}

}  // namespace
}  // namespace gpuc::test
