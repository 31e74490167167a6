#include <fmt/core.h>

#include "support/picture.hpp"

namespace gpuc::test {
namespace {

// A table that needs no arithmetic to predict.
constexpr std::string_view negative_cube = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n";

Picture negative(Picture picture) {
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    if (picture.layout.channels != 4 || i % 4 != 3) picture.values[i] = 1 - picture.values[i];
  }
  return picture;
}

TEST_ON_BOTH_PATHS("raw frames come out changed, and in order") {
  const Sandbox box;
  box.write("negative.cube", negative_cube);
  for (const auto& format :
       {std::pair{"rgb24", PixelLayout{31, 17, 3}}, {"rgba", {31, 17, 4}}, {"rgb48le", {31, 17, 3, Depth::U16}}}) {
    INFO(format.first);
    std::string frames;
    std::string wanted;
    for (unsigned i = 0; i < 25; ++i) {
      frames += Picture::random(format.second, i).raw();
      wanted += negative(Picture::random(format.second, i)).raw();
    }
    CHECK((imgproc_ok(box, fmt::format("-j 4 --raw 31x17:{} --lut negative.cube - -", format.first), frames).out ==
           wanted));
  }
}

TEST_CASE("raw frames keep their pixel format unless told otherwise") {
  const Sandbox box;
  const std::string frames(std::size_t{2} * 4 * 4, 'a');
  CHECK(imgproc_ok(box, "--raw 4x4:gray --temperature 0.9 - -", frames).out.size() == frames.size());
  CHECK(imgproc_ok(box, "--raw 4x4:gray --channels 3 --resize 2 - -", frames).out ==
        std::string(std::size_t{2} * 2 * 2 * 3, 'a'));
  const std::string as_pgm = "P5\n4 4\n255\n" + std::string(16, 'a');
  CHECK(imgproc_ok(box, "--raw 4x4:gray --format pgm - -", frames).out == as_pgm + as_pgm);
}

TEST_CASE("concatenated frames need no flag, and may change size") {
  const Sandbox box;
  box.write("negative.cube", negative_cube);
  for (const char* extension : {"ppm", "pam", "png", "npy"}) {
    INFO(extension);
    std::string frames;
    std::string wanted;
    for (unsigned i = 0; i < 20; ++i) {
      const Picture frame = Picture::random({i % 3 == 0 ? 200 : 1 + i, 1 + i, 3}, i);
      frames += frame.file(extension);
      wanted += negative(frame).file(extension);
    }
    CHECK((imgproc_ok(box, "-j 8 --lut negative.cube - -", frames).out == wanted));
    CHECK(imgproc_ok(box, "--json - out.raw", frames).out == Holding{"\"frames\":20,"});
    CHECK(imgproc_ok(box, "- first.tif", frames).err == "gpuc: stdin: it has more frames; only the first is used\n");
    CHECK(shape_of(load(box, "first.tif")) == "200x1x3/8");
  }
}

TEST_CASE("a truncated stream gives its whole frames to a pipe, and no file") {
  const Sandbox box;
  for (const std::string extension : {"raw", "ppm", "png"}) {
    INFO(extension);
    const std::string frame = Picture::random({8, 8, 3}).file(extension);
    const std::string flags = extension == "raw" ? "--raw 8x8:rgb24 " : "";
    const Outcome outcome = imgproc(box, flags + "- -", frame + frame + frame.substr(0, 100));
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Holding{"gpuc: stdin: frame 3: the file is cut short"});
    CHECK((outcome.out == frame + frame));
    CHECK(imgproc(box, flags + "- out." + extension, frame + frame.substr(0, 100)).status == 1);
    CHECK(box.files().empty());
  }
}

TEST_ON_BOTH_PATHS("each frame comes out while the pipe stays open") {
  for (const std::string extension : {"ppm", "png", "raw"}) {
    if (in_device_suite() && extension != "ppm") continue;
    Sandbox box;
    box.write("frame", Picture::random({16, 9, 3}).file(extension));
    box.environment["FLAGS"] = extension == "raw" ? "--raw 16x9:rgb24" : "";
    box.shell_ok(R"(
      mkfifo in out
      gpuc imgproc $FLAGS - - <in >out &
      exec 3>in 4<out
      size=$(stat -c %s frame)
      for i in {1..10}; do
        cat frame >&3
        timeout 60 head -c $size <&4 | cmp - frame
      done
      exec 3>&-
      wait $!)");
  }
}

TEST_CASE("a stream's memory stays flat [memory]") {
  const Sandbox box;
  if (!box.has_or_skip("python3 -c pass")) return;
  const Outcome peak = box.shell_ok(R"(python3 - <<'END'
import resource, subprocess
gpuc = subprocess.Popen('gpuc imgproc - /dev/null'.split(), stdin=subprocess.PIPE)
for frame in range(300):
    gpuc.stdin.write(b'P6 600 600 255\n' + bytes(600 * 600 * 3))
gpuc.stdin.close()
assert gpuc.wait() == 0
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
END)");
  CHECK(std::stoul(peak.out) < 100 * kibibyte);  // The stream is over 300 MB.
}

TEST_CASE("an endless stream ends quietly when its reader closes the pipe") {
  const Sandbox box;
  const Outcome outcome = box.shell("gpuc imgproc --raw 64x64:rgb24 /dev/zero - | head -c 100000 | wc -c");
  CHECK(outcome.status == 141);
  CHECK(outcome.out == "100000\n");
  CHECK(outcome.err.empty());
}

}  // namespace
}  // namespace gpuc::test
