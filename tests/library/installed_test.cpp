// The library as its users meet it: installed, and then moved.

#include "support/check.hpp"
#include "support/sandbox.hpp"

namespace gpuc::test {
namespace {

// Nothing, with the test skipped, if there is no build folder to install from or `probe` fails.
std::optional<std::string> output_of(const std::string& probe, const std::string& script) {
  Sandbox box;
  box.environment["BUILD"] = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  box.environment["SAMPLES"] = source_folder() / "samples/library";
  if (!box.has_or_skip("test -e \"$BUILD/cmake_install.cmake\" && " + probe)) return std::nullopt;
  return box
      .shell_ok(
          "cmake --install \"$BUILD\" --prefix \"$PWD/first\" >log; mv first prefix\n"
          "export PKG_CONFIG_PATH=$(dirname $(find \"$PWD/prefix\" -name gpuc.pc))\n"
          "export LD_LIBRARY_PATH=$(pkg-config --variable=libdir gpuc)\n" +
          script)
      .out;
}

TEST_SUITE("device") {
  TEST_CASE("the C++ sample builds with find_package [slow]") {
    const auto out = output_of(
        "true",
        R"(cmake -S "$SAMPLES" -B b -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" >&2; cmake --build b >&2; b/layer)");
    if (out) CHECK(*out == "17\n0\n39\n1\n");
  }

  TEST_CASE("an installed tree has all its parts, and works wherever it is moved") {
    const auto out = output_of("true", R"sh(unset LD_LIBRARY_PATH; cd prefix/share
ls man/man1/gpuc-{calc,imgproc}.1 gpuc/presets/warm.toml doc/gpuc/docs/cookbook.md bash-completion/completions/gpuc \
  zsh/site-functions/_gpuc fish/vendor_completions.d/gpuc.fish >/dev/null
GPUC_VALIDATE=0 GPUC_CACHE_DIR=cold ../bin/gpuc imgproc --preset warm --crop 8x8 gpuc/samples/lake.png - --format pgm | sed -n 1,2p
ldd ../bin/gpuc | grep -cF "$(dirname "$(dirname "$SAMPLES")")" || true)sh");
    if (out) CHECK(*out == "P5\n8 8\n0\n");
  }

  TEST_CASE("each link in the installed documents leads to a file") {
    const auto out = output_of("true", R"sh(find -L prefix/share/doc -name '*.md' | while read -r page; do
  { grep -oP ']\(\K[^)#]+' "$page" || true; } | while read -r link; do
    if [[ -e $(dirname "$page")/$link ]]; then echo found; else echo "$page: $link"; fi
  done
done | sort -u)sh");
    if (out) CHECK(*out == "found\n");
  }

  TEST_CASE("the C sample builds with pkg-config, and only the C interface is exported [slow]") {
    const auto out = output_of(
        "true",
        "cc -std=c99 -Wall -Wextra -pedantic -Werror \"$SAMPLES/scale.c\" $(pkg-config --cflags --libs gpuc); ./a.out\n"
        "GPUC_DEVICE=nothing ./a.out 2>&1 | grep -c nothing || true\n"
        "nm -D --defined-only \"$LD_LIBRARY_PATH/libgpuc.so\" | grep -vic ' gpuc_' || true");
    if (out) CHECK(*out == "2.5 5 7.5\n1\n0\n");
  }

  TEST_CASE("the Go sample builds with cgo [slow]") {
    const auto out = output_of("go version", "CGO_ENABLED=1 CC=cc GOCACHE=$PWD/cache go run \"$SAMPLES/square.go\"");
    if (out) CHECK(*out == "[7 10 15 22]\n");
  }

  TEST_CASE("failures come back as codes and messages, and objects outlive their context") {
    const auto out = output_of("true", R"sh(cat >t.c <<'END'
#include <gpuc/gpuc.h>
#include <stdio.h>
int main(void) {
  gpuc_context* gpu; gpuc_tensor *a, *c; gpuc_kernel* kernel; size_t shape[] = {2, 3, (size_t)-1}; int values[6] = {1, 2, 3, 4, 5, 6};
  gpuc_open(NULL, &gpu);
  gpuc_tensor_create(gpu, GPUC_I32, shape, 2, &a);
  printf("%d", gpuc_compile(gpu, "void main() { typo; }", &kernel));
  printf("%d", gpuc_tensor_create(gpu, GPUC_F32, shape, 3, &c));
  printf("%d", gpuc_tensor_create(NULL, GPUC_F32, shape, 2, &c));
  printf("%d", gpuc_tensor_write(a, (uint8_t*)values, 5));
  printf("%d ", gpuc_matmul(a, a, &c));
  puts(gpuc_last_error());
  gpuc_tensor_create(gpu, GPUC_I32, shape + 1, 1, &c);
  gpuc_close(gpu);
  gpuc_tensor_write(a, (uint8_t*)values, 24); gpuc_tensor_write(c, (uint8_t*)values, 12);
  gpuc_matmul(a, c, &c); gpuc_tensor_read(c, (uint8_t*)values, 8);
  printf("%d %d\n", values[0], values[1]);
}
END
cc t.c $(pkg-config --cflags --libs gpuc); ./a.out)sh");
    if (out) CHECK(*out == "11211 cannot multiply 2x3 by 2x3: the inner sizes, 3 and 2, differ\n14 32\n");
  }
}

}  // namespace
}  // namespace gpuc::test
