// Untrusted names and contents are escaped, so that they cannot inject terminal escapes or spreadsheet formulas.

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "support/check.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

// Quotes, a line break, an escape sequence in 7 and in 8 bits, and a right-to-left override.
// NOLINTNEXTLINE(misc-misleading-bidirectional)
constexpr const char* awkward = "=1+1,\"caf\xc3\xa9\"\\\n\x1b[2J\xc2\x9b\x7f\xe2\x80\xae{}%s";
constexpr const char* shown = "=1+1,\"caf\xc3\xa9\"\\\\x0a\\x1b[2J\\xc2\\x9b\\x7f\\xe2\\x80\\xae{}%s";

bool is_harmless(const std::string& text) { return text.find_first_of("\x1b\x9b\x7f\xae") == std::string::npos; }

TEST_CASE("file names come back from JSON as they were, and are escaped in messages") {
  const Sandbox box;
  const std::string name = awkward;
  box.write("in/" + name + ".png", Picture({2, 2, 3}).file("png"));
  box.write("in/" + name + "\x9b.png", "");
  const Outcome outcome = box.run(words_of("imgproc -j 1 --json in -o out/"));
  CHECK(outcome.status == 1);
  CHECK(is_harmless(outcome.out + outcome.err));
  CHECK(outcome.err == Holding{"in/" + std::string(shown) + "\\x9b.png: the file is empty\n"});
  const std::vector<std::string_view> lines = split(trim(outcome.out), '\n');
  REQUIRE(lines.size() == 2);
  CHECK(nlohmann::json::parse(lines[0])["output"] == "out/" + name + ".png");
  CHECK(nlohmann::json::parse(lines[1])["input"] == "in/" + name + "\xef\xbf\xbd.png");
  CHECK(box.exists("out/" + name + ".png"));
}

TEST_CASE("text from inside files is escaped in messages, and a table's headings never reach CSV output") {
  const Sandbox box;
  box.write(".config/gpuc/presets/" + std::string(awkward) + ".toml", R"(description = "\u001b[2J\u009b")");
  box.write("bad.csv", "1,2\n3,\x1b[2J\x9b\n");
  box.write("bad.pam", "P7\n\x1b[2J\x9b 1\n");
  for (const char* words : {"imgproc --list-presets", "imgproc --list-presets --json", "imgproc --preset none a b",
                            "matmul bad.csv bad.csv", "imgproc bad.pam out.png"}) {
    const Outcome outcome = box.run(words_of(words));
    INFO(outcome.out, outcome.err);
    CHECK(outcome.out + outcome.err == Holding{"[2J"});
    CHECK(is_harmless(outcome.out + outcome.err));
  }
  box.write("table.csv", "name,=HYPERLINK(x),@b\ncmd|x,1,2\nother,3,4\n");
  CHECK(box.ok(words_of("matmul table.csv table.csv")).out == "7,10\n15,22\n");
}

TEST_CASE("the names of an archive's members are escaped in reports and captions, and kept in other archives") {
  const Sandbox box;
  const std::string name = std::string(awkward) + "<b>&";
  box.write("in/" + name + ".png", Picture({64, 8, 3}).file("png"));
  box.write("in/" + name + "2.png", "damaged");
  box.shell_ok("tar -C in -cf in.tar .");
  for (const char* words : {"info in.tar", "info --json in.tar", "imgproc -v --json in.tar -o out.tar",
                            "imgproc -v --sheet 2 in.tar -o sheet.png", "imgproc -v in.tar -o files/"}) {
    const Outcome outcome = box.run(words_of(words));
    INFO(words, outcome.out, outcome.err);
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Holding{std::string(shown) + "<b>&2.png"});
    CHECK(is_harmless(outcome.out + outcome.err));
  }
  CHECK(box.exists("sheet.png"));
  CHECK(box.exists("files/" + name + ".png"));
  box.shell_ok("mkdir unpacked; tar -C unpacked -xf out.tar");
  CHECK(box.exists("unpacked/" + name + ".png"));

  const std::string drawn = box.run(words_of("view in.tar --graphics blocks")).out;
  CHECK(drawn.ends_with(std::string(shown) + "<b>&.png\n"));
}

TEST_CASE("the names of a table's columns and of a container's arrays are escaped") {
  const Sandbox box;
  const std::string name = "=1+1 \x1b[2J\xc2\x9b{}%s";
  box.write("table.csv", name + ",b\n1.5,2\n3,4\n");
  const std::string header = nlohmann::json{{name, {{"dtype", "U8"}, {"shape", {1}}, {"data_offsets", {0, 1}}}}}.dump();
  box.write("m.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header + "x");
  for (const char* words : {"info --json table.csv", "info table.csv:none", "matmul table.csv:none table.csv",
                            "info m.safetensors", "info --json m.safetensors", "info m.safetensors:none"}) {
    const Outcome outcome = box.run(words_of(words));
    INFO(words, outcome.out, outcome.err);
    CHECK(outcome.out + outcome.err == Holding{"[2J"});
    CHECK(is_harmless(outcome.out + outcome.err));
  }
  CHECK(box.run({"matmul", "--n", "2", "-o", "out.npz:\xff"}).err == Holding{"the array's name is not UTF-8"});
  CHECK(nlohmann::json::parse(box.ok(words_of("info --json table.csv")).out)["columns"][0] == name);
}

TEST_CASE("a shader with an awkward path compiles, finds its includes, and has its name escaped" *
          doctest::test_suite("device")) {
  const Sandbox box;
  const std::string folder = std::string(awkward) + "/";
  box.write(folder + "value.glsl", "const float VALUE = 7;");
  box.write(folder + "outer.glsl", "#include \"value.glsl\"\n");
  box.write(folder + "k", R"(#include "outer.glsl"
layout(local_size_x = 1) in; layout(binding = 0) buffer Y { float y[]; }; void main() { y[0] = VALUE; })");
  const Outcome outcome = box.ok({"run", folder + "k", "--out", "y=y.csv:f32:1", "--bench", "--profile", "-v"});
  CHECK(box.read("y.csv") == "7\n");
  CHECK(outcome.out.starts_with(shown));
  CHECK(is_harmless(outcome.err));
  box.write(folder + "s", "void mainImage(out vec4 c, in vec2 at) { c = vec4(1); }");
  CHECK(box.ok({"view", folder + "s", "--size", "1x1", "--format", "raw"}).out == "\xff\xff\xff");
}

}  // namespace
}  // namespace gpuc::test
