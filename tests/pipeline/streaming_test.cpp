// The CPU path in bands of rows, beside the same work on a picture that is held whole.

#include <cmath>

#include <fmt/core.h>

#include "base/text.hpp"
#include "jpeg/oracle.hpp"

namespace gpuc::test {
namespace {

// PPM is always read whole.
struct LargePictures : Sandbox {
  explicit LargePictures(const std::string& jpeg = JpegRecipe{.layout = {1001, 707, 3}}.file()) {
    write("in.jpg", jpeg);
    imgproc_ok(*this, "in.jpg -o in.ppm -o in.png");
  }

  void check_like_whole(const std::string& input, const std::string& flags, std::string_view format) const {
    INFO(input, " ", flags, " to ", format);
    const std::string common = fmt::format("{} --format {} --metadata none", flags, format);
    const std::string whole = imgproc_ok(*this, "in.ppm - --verify " + common).out;
    CHECK((imgproc_ok(*this, fmt::format("{} - -j 3 {}", input, common)).out == whole));
  }
};

TEST_CASE("a streamed picture has the bytes of a whole one") {
  const LargePictures box;
  box.check_like_whole("in.jpg", "--brightness 0.6 --quality 80", "jpg");
  box.check_like_whole("in.png", "--crop 900x500+31+45 --contrast 0.7", "png");
  box.check_like_whole("in.png", "--rotate 270 --crop 500x900+31+45", "png");
}

TEST_CASE("bands leave no seams under any turn, crop or filter [slow]") {
  const LargePictures box;
  for (const std::string turn : {"--flip h", "--flip v", "--rotate 90", "--rotate 270"}) {
    box.check_like_whole("in.jpg", turn + " --crop 690x650+7+33 --vignette 0.5 --quality 95", "jpg");
    box.check_like_whole("in.png", turn + " --resize 90% --sharpen 1", "png");
    box.check_like_whole("in.png", turn + " --resize 100x40^", "ppm");
  }
  for (const std::string flags :
       {"--blur 3", "--blur 60", "--sharpen 2 --sharpen-radius 20", "--resize 150% --depth 16"})
    box.check_like_whole("in.png", flags, "png");
}

TEST_CASE("a JPEG that is halved as it is decoded stays within a level on average, and alike in a list [slow]") {
  Picture waves = Picture::random({1001, 707, 3});
  for (std::size_t y = 0; y < waves.layout.height; ++y) {
    for (std::size_t x = 0; x < waves.layout.width; ++x) {
      const double wave = std::sin(0.09 * static_cast<double>(x)) * std::cos(0.07 * static_cast<double>(y));
      for (std::size_t c = 0; c < 3; ++c) waves.at(x, y, c) = 0.45 + 0.35 * wave + 0.1 * waves.at(x, y, c);
    }
  }
  const LargePictures box(waves.file("jpg"));
  for (const std::string turn :
       {"", "--flip h ", "--rotate 90 --crop 640x800+1+3 ", "--rotate 180 --crop 803x640+2+1 "}) {
    const std::string flags = turn + "--no-linear --resize 10% ";
    imgproc_ok(box, flags + "in.jpg -o halved.ppm");
    imgproc_ok(box, flags + "in.ppm -o whole.ppm");
    const Picture halved = load(box, "halved.ppm");
    const Picture whole = load(box, "whole.ppm");
    double total = 0;
    for (std::size_t i = 0; i < whole.values.size(); ++i)
      total += 255 * std::abs(halved.values.at(i) - whole.values[i]);
    INFO(turn);
    CHECK(total > 0);
    CHECK(total / static_cast<double>(whole.values.size()) < 1);
  }
  imgproc_ok(box, "--no-linear --resize 100,300 in.jpg -o list/{width}.ppm");
  CHECK((box.read("list/100.ppm") == imgproc_ok(box, "--no-linear --resize 100 in.jpg - --format ppm").out));
  for (const std::string flags : {"300", "100 --filter box", "100 --depth 16", "100 --exposure 2", "100 --sharpen 1"})
    box.check_like_whole("in.jpg", "--no-linear --resize " + flags, "ppm");
  box.check_like_whole("in.jpg", "--resize 100", "ppm");
}

TEST_CASE("a JPEG of hard edges is decoded in full, however much it shrinks") {
  LargePictures().check_like_whole("in.jpg", "--no-linear --resize 100", "ppm");
}

TEST_CASE("damage below a crop is found, and nothing is written") {
  const Sandbox box;
  const std::string whole = JpegRecipe{.layout = {801, 907, 3}}.file();
  box.write("in.jpg", whole.substr(0, whole.size() - 9000) + whole.substr(whole.size() - 100));
  for (const std::string flags :
       {"-", "--crop 801x500+0+0 -", "--rotate 90 out.png", "--resize 40 --no-linear out.png"}) {
    const Outcome outcome = imgproc(box, "in.jpg " + flags);
    CHECK(outcome.err == Holding{"in.jpg: damaged JPEG"});
    CHECK(outcome.out.empty());
  }
  CHECK(!box.exists("out.png"));
}

TEST_CASE("a large picture is never held whole [memory]") {
  const Sandbox box;
  if (!box.has_or_skip("python3 -c pass")) return;
  box.write("small.ppm", Picture::random({40, 40, 3}).file("ppm"));
  const Outcome peak = box.shell_ok(R"(python3 - <<'END'
import resource, subprocess
for line in '--resize 7000 --filter nearest small.ppm a.jpg', '--brightness 0.6 a.jpg b.png', '--flip h b.png c.jpg':
    subprocess.run(['gpuc', 'imgproc', '-j', '2', *line.split()], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
END)");
  CHECK(parse_count(trim(peak.out)).value() < 70 * kibibyte);  // The pixels take 147 MB.
}

}  // namespace
}  // namespace gpuc::test
