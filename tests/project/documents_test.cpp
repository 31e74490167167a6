// The manual says what the program does.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "support/check.hpp"
#include "support/numpy.hpp"
#include "support/picture.hpp"
#include "support/terminal.hpp"

namespace gpuc::test {
namespace {

// The first word of each line that completion offers.
std::vector<std::string> offered(const Sandbox& box, const std::vector<std::string>& words) {
  const std::string text = box.ok(words).out;
  std::vector<std::string> found;
  for (const std::string_view line : split(trim(text), '\n')) found.emplace_back(line.substr(0, line.find('\t')));
  return found;
}

// The lines of its indented blocks.
std::vector<std::string> examples_in(const std::string& document) {
  const std::string text = read_file(source_folder() / document);
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("    ")) lines.emplace_back(line.substr(4));
  }
  return lines;
}

TEST_CASE("each command has a man page with each of its options") {
  const Sandbox box;
  const std::vector<std::string> commands = offered(box, {"--complete", ""});
  const std::vector<std::string> globals = offered(box, {"--complete", "-"});
  const std::string top = read_file(source_folder() / "man/gpuc.1");
  const auto check_entry = [](const std::string& page, const std::string& option) {
    INFO(option);
    CHECK(std::ranges::any_of(split(page, '\n'), [&](std::string_view line) {
      return line.starts_with(".It ") &&
             (std::string(line) + ' ').find("Fl " + option.substr(1) + ' ') != std::string::npos;
    }));
  };
  CHECK(commands.size() >= 9);
  for (const std::string& option : globals) check_entry(top, option);
  for (const std::string& command : commands) {
    INFO(command);
    CHECK((top == Holding{".Xr gpuc-" + command + " 1"}));
    const std::string page = read_file(source_folder() / ("man/gpuc-" + command + ".1"));
    const std::string help = box.ok({command, "--help"}).out;
    for (const std::string& option : offered(box, {"--complete", command, "-"})) {
      CHECK((help == Holding{option}));
      if (std::ranges::count(globals, option) == 0) check_entry(page, option);
    }
  }
}

TEST_CASE("the README lists each page of docs, and each link leads to a file") {
  const std::string readme = read_file(source_folder() / "README.md");
  std::vector<std::filesystem::path> pages{source_folder() / "README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder() / "docs")) {
    if (entry.path().extension() != ".md") continue;
    pages.push_back(entry.path());
    CHECK_MESSAGE((readme == Holding{"](" + entry.path().lexically_relative(source_folder()).string() + ")"}),
                  entry.path());
  }
  for (const std::filesystem::path& page : pages) {
    const std::string text = read_file(page);
    for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos; at += 2) {
      const std::string target = text.substr(at + 2, text.find_first_of("#)", at) - at - 2);
      CHECK_MESSAGE(std::filesystem::exists(page.parent_path() / target), page, ": ", target);
    }
  }
}

// Each recipe is a line for gpuc, and then lines that make the same picture with other tools.
void check_recipes_against(const std::string& tool) {
  const Sandbox box;
  if (!box.has_or_skip(tool + " --version && type convert")) return;
  box.write("lake.png", read_file(source_folder() / "samples/lake.png"));
  imgproc_ok(box, "--resize 384 --quality 98 --subsampling 444 lake.png in.jpg");
  box.write("in.png", Picture::of({4, 4, 4}, {200, 90, 20, 128}).file("png"));
  imgproc_ok(box, "--resize 40 lake.png logo.png");
  box.shell_ok("convert in.jpg -colors 200 '(' +clone -flop ')' in.gif; convert in.jpg -quality 95 in.heic");
  Picture ours;
  int compared = 0;
  for (const std::string& line : examples_in("docs/cookbook.md")) {
    const std::size_t at = line.find("out.");
    if (at == std::string::npos || !(line.starts_with("gpuc ") || line.starts_with(tool))) continue;
    INFO(line);
    const std::string name = line.substr(at, line.find_first_of(" ['", at) - at);
    std::filesystem::remove(box.path(name));
    box.shell_ok(line);
    const Picture got = load(box, name);
    if (line.starts_with("gpuc ")) ours = got;
    REQUIRE(shape_of(got) == shape_of(ours));
    double levels = 0;
    for (std::size_t i = 0; i < got.values.size(); ++i) levels += 255 * std::abs(got.values[i] - ours.values[i]);
    CHECK(levels / static_cast<double>(got.values.size()) < 2.5);
    if (line.starts_with(tool)) ++compared;
  }
  CHECK(compared > 0);
}

TEST_CASE("the cookbook's recipes give what ImageMagick's do") { check_recipes_against("convert"); }
TEST_CASE("the cookbook's recipes give what vips's do") { check_recipes_against("vips"); }

TEST_SUITE("device") {
  TEST_CASE("the cookbook's array recipes give what NumPy's do [slow]") {
    check_with_numpy(R"(
a, b = random.normal(size=(2, 30, 30)).astype(np.float32)
np.save('a.npy', a); np.save('b.npy', b); np.savetxt('a.csv', a, delimiter=',')
rows = [line.split('`') for line in open(os.environ['SAMPLES'] + '/../docs/cookbook.md') if line.startswith('| `gpuc')]
assert len(rows) > 5
for _, command, _, expression, _ in rows:
    subprocess.run(command + ' -o c.npy', shell=True, check=True)
    got, wanted = np.load('c.npy'), eval(expression)
    assert got.dtype == wanted.dtype and got.shape == wanted.shape, command
    assert np.allclose(got, wanted, atol=1e-4, equal_nan=True), command
)");
  }

  TEST_CASE("the guides' commands print what the guides show [slow]") {
    if (Sandbox().has_or_skip("type ffmpeg gdalinfo")) check_with_python("project/guides.py");
  }

  TEST_CASE("the README's examples run as they stand [slow]") {
    const Sandbox box;
    if (!box.has_or_skip("/sbin/ldconfig -p | grep libpangocairo")) return;
    std::filesystem::create_directory_symlink(source_folder() / "samples", box.path("samples"));
    int count = 0;
    for (std::string line : examples_in("README.md")) {
      if (line.starts_with("./dev run ")) line.replace(0, 9, "gpuc");
      if (!line.starts_with("gpuc ")) continue;
      INFO(line);
      ++count;
      if (line.ends_with("# q quits")) {
        Terminal terminal(box, line.substr(0, line.find('#')));
        terminal.await_text("▀");
        terminal.type("q");
        terminal.await_text("status 0.");
      } else {
        CHECK(box.shell(line).status == 0);
      }
    }
    CHECK(count > 8);
    CHECK(shape_of(load(box, "out.png")) == "768x512x3/8");
  }
}

}  // namespace
}  // namespace gpuc::test
