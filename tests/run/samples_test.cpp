// The samples that are chains or use images, and the puzzles. Each runs with the options on its own first line.

#include "base/text.hpp"
#include "run/run_sandbox.hpp"

namespace gpuc::test {
namespace {

// What follows "gpuc run" when the file is run as a command.
std::string as_command(const Sandbox& box, const std::string& path) {
  constexpr std::string_view start = "#!/usr/bin/env -S gpuc run";
  const std::string text = box.read(path);
  const std::string line = text.substr(0, text.find('\n'));
  REQUIRE(line.starts_with(start));
  REQUIRE(line.size() < 256);
  return std::string(trim(line.substr(start.size()) + " " + path)) + " ";
}

TEST_SUITE("device") {
  TEST_CASE("the samples that sort, solve, compact, sum and filter give what NumPy does") {
    const RunSandbox box;
    if (!prepare_with_numpy(box, R"(
from PIL import Image
x = random.normal(size=1003).astype('f4')
logs = np.log(x[x > 0].astype(float))
save(x=x, sum=[x.sum(dtype=float)], kept=[len(logs)], logs=np.pad(logs, (0, len(x) - len(logs))))
x[:3] = np.nan, np.inf, -np.inf
save(unsorted=x, sorted=np.sort(x))

plate = a = random.random((9, 35)).astype('f4')
steps, moved = 0, 1
while moved > np.float32(1e-3):
    b = a.copy()
    b[1:-1, 1:-1] = (a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1]) / 4
    a, steps, moved = b, steps + 1, abs(b - a).max()
save(plate=plate, steady=a)
open('steps', 'w').write(str(steps))

picture = random.integers(0, 100, (19, 23, 3), 'u1')
Image.fromarray(picture).save('in.png')
wide = np.pad(picture.astype(float), ((1, 1), (1, 1), (0, 0)), 'edge')
across, down = wide[:, 2:] - wide[:, :-2], wide[2:] - wide[:-2]
size = np.hypot(across[:-2] + 2 * across[1:-1] + across[2:], down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]) / 2
save(edges=size / 255)
)"))
      return;
    const auto sample = [&](const std::string& name) { return as_command(box, "samples/kernels/" + name + ".comp"); };
    box.check_matches(sample("sort") + "--in x=unsorted.npy --expect x=sorted.npy --tolerance 0");
    box.check_matches(sample("compact") + "--in x=x.npy --expect y=logs.npy --expect kept=kept.npy");
    box.check_matches(sample("partial") + "--grid 512 --in x=x.npy --expect y=sum.npy");
    box.check_matches(sample("edges") + "--in picture=in.png --expect edges=edges.npy --tolerance 0.0025");
    const nlohmann::json report =
        box.report(sample("jacobi") + "--in a=plate.npy --expect a=steady.npy --set width=35 --set tolerance=1e-3");
    CHECK(report["repeats"].dump() == box.read("steps"));
  }

  TEST_CASE("a kernel whose first line holds a chain is a command, through a link from any folder [slow]") {
    const RunSandbox box;
    box.write("x.csv", "1,2,3,4,5.5\n");
    CHECK(box.shell_ok("ln -s samples/kernels/partial.comp sum; ./sum --grid 256 --in x=x.csv --out y=-").out ==
          "15.5\n");
  }

  TEST_CASE("each puzzle fails its check, and its solution gives what NumPy does [slow]") {
    const RunSandbox box;
    std::filesystem::create_directory_symlink(source_folder() / "samples/puzzles/data", box.path("data"));
    if (!prepare_with_numpy(box, R"(
x, w, a, b = (np.loadtxt(f'data/{name}.csv', int, delimiter=',') for name in 'xwab')
wide = np.pad(a, 1, 'edge')
answers = (x + 10, np.maximum(x, 0) * w, x[::-1], np.outer(x, w), x * x, np.bincount(w, minlength=10),
           np.roll(x.reshape(2, 8), -1, 1), x @ w, x.cumsum(), a @ b,
           np.lib.stride_tricks.sliding_window_view(wide, (3, 3)).sum((2, 3)), np.sort(x))
names = sorted(name for name in os.listdir('data') if name[0].isdigit())
assert len(names) == len(answers)
for name, answer in zip(names, answers):
    assert np.array_equal(np.loadtxt('data/' + name, delimiter=',').ravel(), np.ravel(answer)), name
)"))
      return;
    const std::vector<std::string> names = box.files("samples/puzzles/solutions");
    CHECK(names.size() == 12);
    for (const std::string& name : names) {
      box.check_refused(as_command(box, "samples/puzzles/" + name), "values of 'y' differ");
      box.check_matches(as_command(box, "samples/puzzles/solutions/" + name));
    }
  }
}

}  // namespace
}  // namespace gpuc::test
