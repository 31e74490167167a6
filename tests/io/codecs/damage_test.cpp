#include <random>

#include "base/text.hpp"
#include "io/codecs/formats.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

using namespace std::string_literals;

// One of each format, with noise in it so that most of the file is pixels.
std::vector<std::string> valid_files() {
  std::vector<std::string> files;
  for (const char* extension : {"png", "jpg", "tif", "webp", "ppm", "pam", "bmp", "tga", "npy"}) {
    files.push_back(Picture::random({24, 16, 3}).file(extension));
  }
  files.push_back(Picture::random({24, 16, 3, Depth::F32}).file("hdr"));
  files.push_back(Picture::random({24, 16, 1}).file("pbm"));
  files.push_back("GIF89a\1\0\1\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s);
  return files;
}

TEST_CASE("a file cut short anywhere is refused") {
  for (const std::string& file : valid_files()) {
    REQUIRE(decoded(file).layout().width > 0);
    for (std::size_t size = 0; size + 8 < file.size(); size += size < 60 ? 1 : 23) {
      INFO(file.substr(0, 4), " cut to ", size, " of ", file.size());
      CHECK(error_of([&] { decoded(file.substr(0, size)); }) == Holding{"picture: "});
    }
  }
}

TEST_CASE("each of the corpus's small pictures is refused when cut in half, and PngSuite's broken ones whole") {
  const auto corpus = corpus_or_skip();
  if (!corpus) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*corpus)) {
    const std::string name = entry.path().filename();
    if (!value_named(image_formats, extension_of(name)) || entry.file_size() > 300 * kibibyte) continue;
    INFO(name);
    const std::string file = read_file(entry.path());
    const bool broken = name.starts_with('x');
    CHECK(error_of([&] { decoded(file.substr(0, file.size() / (broken ? 1 : 2))); }) ==
          Holding{broken ? "picture: damaged PNG: " : "picture: "});
  }
}

TEST_CASE("a PNG with any bit flipped is refused") {
  const std::string file = Picture::random({5, 4, 3}).file("png");
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string flipped = file;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    CAPTURE(bit);
    CHECK(error_of([&] { decoded(flipped); }) == Holding{"picture: "});
  }
}

TEST_CASE("scrambled bytes give a picture or an error that names the file") {
  const Sandbox box;
  std::mt19937 random(5);
  for (const std::string& file : valid_files()) {
    for (int round = 0; round < 60; ++round) {
      std::string scrambled = file;
      const std::size_t reach = round % 2 == 0 ? std::min<std::size_t>(file.size(), 64) : file.size();
      for (int i = 0; i < 2; ++i) scrambled[random() % reach] = static_cast<char>(random());
      const Outcome outcome = imgproc(box, "-q -j 1 --max-pixels 100000 --format npy - -", scrambled);
      INFO(file.substr(0, 4), " ", round, " ", outcome.err);
      CHECK((outcome.status == 0 ? outcome.err.empty()
                                 : outcome.status == 1 && outcome.err.starts_with("gpuc: stdin: ")));
    }
  }
}

TEST_CASE("--max-pixels is checked from the header of every format") {
  const Sandbox box;
  for (const std::string& file : valid_files()) {
    if (file.starts_with("GIF")) continue;
    CHECK(imgproc(box, "--max-pixels 383 - -", file).err == Holding{"is 24x16, over the limit of 383 pixels"});
    CHECK(imgproc(box, "--max-pixels 384 - -", file).status == 0);
  }
  CHECK(imgproc(box, "- -", "P6 40000 40000 255\n").err == Holding{"over the limit of 1000000000 pixels"});
  CHECK(imgproc(box, "- -", "P6 4294967296 4294967296 255\n").err == Holding{"no side may exceed"});
  CHECK(imgproc(box, "--resize 40000x40000! - -", "P2 1 1 1 1").err == Holding{"the result would be 40000x40000"});
}

TEST_CASE("what is not a picture says so") {
  CHECK(error_of([] { decoded(""); }) == "picture: the file is empty");
  CHECK(error_of([] { decoded("<html>Not found</html>"); }) == Holding{"not a picture in a known format"});
  CHECK(error_of([] { decoded("\0\0\0\x18"s + "ftypmp42"); }) == Holding{"video files are not supported"});
  CHECK(error_of([] { decoded("P2 1 1 15 16"); }) == Holding{"a sample is 16, above the maxval of 15"});
  CHECK(error_of([] { decoded("P2 0 1 15"); }) == Holding{"the picture is empty"});
}

}  // namespace
}  // namespace gpuc::test
