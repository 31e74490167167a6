#include "support/picture.hpp"

namespace gpuc::test {
namespace {

// The file that these flags make of a fixed picture.
std::string result_of(const Sandbox& box, const std::string& flags) {
  return imgproc_ok(box, flags + " - -", Picture::random({16, 12, 3}).file("ppm")).out;
}

TEST_CASE("every built-in preset is listed, and is a look of its own") {
  const Sandbox box;
  const std::string list = imgproc_ok(box, "--list-presets").out;
  std::map<std::string, std::string> by_result{{result_of(box, ""), "no preset"}};
  for (const auto& file : std::filesystem::directory_iterator(source_folder() / "presets")) {
    const std::string name = file.path().stem();
    CHECK(list == Holding{name + " "});
    if (name == "web") continue;  // It changes only the colour space and the metadata.
    CHECK(by_result.emplace(result_of(box, "--preset " + name), name).first->second == name);
  }
  CHECK(by_result.size() > 8);
  CHECK(imgproc_ok(box, "--list-presets --json").out ==
        Holding{R"({"name":"warm","description":"Late-afternoon warmth","file":null})"});
}

TEST_CASE("a preset's keys are the options, and flags override it wherever they stand") {
  const Sandbox box;
  box.write("look.toml",
            "\xef\xbb\xbf# A note\r\nbrightness = 0.7\r\nexposure = -1\r\nresize = 8\r\nno-linear = true\r\n"
            "srgb = false\r\nflip = 'h'\r\ndepth = 16\r\n");
  const std::string rest = " --exposure -1 --resize 8 --no-linear --flip h --depth 16";
  CHECK((result_of(box, "--preset look.toml") == result_of(box, "--brightness 0.7" + rest)));
  CHECK((result_of(box, "--brightness 0.5 --preset look.toml") == result_of(box, rest)));
  CHECK((result_of(box, "--preset look.toml --brightness 0.2") == result_of(box, "--brightness 0.2" + rest)));
}

TEST_CASE("the user's presets are found by name, and replace built-in ones") {
  const Sandbox box;
  box.write(".config/gpuc/presets/warm.toml", "description = 'My own'\nlut = 'luts/negative.cube'");
  box.write(".config/gpuc/presets/luts/negative.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
  box.write(".config/gpuc/presets/broken.toml", "= 1");
  CHECK((result_of(box, "--preset warm") == result_of(box, "--lut .config/gpuc/presets/luts/negative.cube")));
  const Outcome list = imgproc_ok(box, "--list-presets");
  CHECK(list.out == Holding{"My own"});
  CHECK(list.err == Holding{"broken.toml:1: not valid TOML"});
}

TEST_CASE("a saved preset gives the same picture, also after it moves with its table") {
  const Sandbox box;
  box.write("looks/a\"b.cube", "LUT_1D_SIZE 2\n0.1 0 0\n1 1 0.8\n");
  const std::string flags =
      "--preset moody --contrast .3 --exposure +1e-1 --lut looks/a\"b.cube --resize 9x9^ --rotate 90 --no-linear "
      "--background #abc --format png --compression 4";
  const std::string wanted = result_of(box, flags);
  CHECK(imgproc_ok(box, flags + " --save-preset looks/mine.toml").out.empty());
  std::filesystem::rename(box.path("looks"), box.path("moved"));
  CHECK((result_of(box, "--preset moved/mine.toml") == wanted));
  CHECK(imgproc_ok(box, "--tint 0.25 --srgb --save-preset -").out == "tint = 0.25\nsrgb = true\n");
}

TEST_CASE("a bad preset is refused with its line") {
  const Sandbox box;
  struct Case {
    std::string text;
    int status;
    std::string message;
  };
  for (const Case& bad : std::vector<Case>{
           {"\nbrightness = 2", 2, "p.toml:2: brightness: expected a number from 0 to 1, not '2'"},
           {"brightnes = 0.5", 2, "p.toml:1: brightnes: unknown key"},
           {"[grade]\ntint = 0.5", 2, "p.toml:1: grade: unknown key"},
           {"tint = [1]", 2, "p.toml:1: tint: expected a number, a string"},
           {"srgb = 'yes'", 2, "p.toml:1: srgb: expected true or false"},
           {"tint = 0.5\ntint = 0.6", 1, "p.toml:2: not valid TOML"},
           {"tint = 0,5", 1, "p.toml:1: not valid TOML"},
           {"lut = 'gone.cube'", 1, "gone.cube: cannot open"},
       }) {
    box.write("p.toml", bad.text);
    const Outcome outcome = imgproc(box, "--preset p.toml - -", "P2 1 1 1 1");
    CHECK(outcome.status == bad.status);
    CHECK(outcome.err == Holding{bad.message});
  }
  const Outcome unknown = imgproc(box, "--preset wram - -");
  CHECK(unknown.status == 2);
  CHECK(unknown.err == Holding{"there is no preset 'wram'; there are airy, cool,"});
}

}  // namespace
}  // namespace gpuc::test
