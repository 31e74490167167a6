#include "support/check.hpp"
#include "support/terminal.hpp"

namespace gpuc::test {
namespace {

TEST_CASE("gpuc offers commands, options and values, and leaves files to the shell") {
  const Sandbox box;
  box.write(".config/gpuc/presets/mine.toml", "");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"ma"}, "matmul\tMultiply matrices\n"},
      {{"--device", "cpu", "-v", "matmul"}, "matmul\tMultiply matrices\n"},
      {{"--device", "c"}, "cpu\n"},
      {{"matmul", "--transpose-a"}, "--transpose-a\tSwap A's last two axes\n"},
      {{"matmul", "a", "--kernel", "ti"}, "tile1d\ntile2d\n"},
      {{"imgproc", "--flip", ""}, "h\nv\n"},
      {{"imgproc", "--preset", "m"}, "mine\nmono\nmoody\n"},
      {{"imgproc", "--metadata=no"}, "--metadata=no-gps\n--metadata=none\n"},
      {{"calc", "--format", "n"}, "npy\nnpz\n"},
      {{"buffer", "-q", "d"}, "drop\tFree buffers\n"},
      {{"buffer", "put", "d"}, ""},
      {{"imgproc", "--lut", ""}, ""},
      {{"imgproc", "--srgb", ""}, ""},
      {{"imgproc", "--", "--"}, ""},
  };
  for (auto [words, wanted] : cases) {
    words.insert(words.begin(), "--complete");
    CHECK(box.ok(words).out == wanted);
  }
}

// Each tab has one answer. The last word is a file's, after an equals sign.
void check_shell(const std::string& shell, const std::string& start) {
  Sandbox box;
  box.environment["COMPLETIONS"] = source_folder() / "completions";
  box.environment["HOME"] = box.environment["XDG_DATA_HOME"] = box.root();
  box.environment["TERM"] = "vt100";
  box.write("film.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
  if (!box.has_or_skip(shell + " --version")) return;
  Terminal terminal(box, start);
  terminal.await_text("ready>");
  terminal.type("gpuc imgp\t--no-aut\t--filter 'lanc\t --metadata=no-g\t --save-preset saved --lut=fil\t\n");
  terminal.await([&] { return box.exists("saved"); });
  CHECK(box.read("saved") ==
        "no-auto-orient = true\nfilter = \"lanczos3\"\nlut = \"film.cube\"\nmetadata = \"no-gps\"\n");
}

TEST_CASE("bash completes a line") {
  check_shell("bash", R"(echo '. "$COMPLETIONS/gpuc.bash"; PS1="ready>"' >rc; bash --rcfile rc)");
}

TEST_CASE("zsh completes a line") {
  check_shell("zsh", R"(cp "$COMPLETIONS/gpuc.zsh" _gpuc
echo 'fpath+=$PWD; autoload compinit; compinit -u; PS1="ready>"' >.zshrc; ZDOTDIR=$PWD zsh)");
}

TEST_CASE("fish completes a line") {
  check_shell("fish", R"(mkdir -p fish/generated_completions
fish -C 'source $COMPLETIONS/gpuc.fish; function fish_prompt; echo -n "ready>"; end')");
}

}  // namespace
}  // namespace gpuc::test
