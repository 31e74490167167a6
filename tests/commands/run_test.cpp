#include <nlohmann/json.hpp>

#include "support/check.hpp"
#include "support/device.hpp"
#include "support/numpy.hpp"
#include "support/terminal.hpp"

namespace gpuc::test {
namespace {

constexpr std::string_view saxpy = R"(layout(local_size_x = 4) in;
layout(push_constant) uniform P { float alpha; };
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { float y[]; };
void main() { y[gl_GlobalInvocationID.x] += alpha * x[gl_GlobalInvocationID.x]; }
)";

struct SaxpySandbox : Sandbox {
  SaxpySandbox() {
    write("k.comp", saxpy);
    write("x.csv", "1,2,3\n");
    write("y.csv", "10,20,30.5\n");
  }

  Outcome gpuc_run(const std::string& words) const { return run(words_of("run k.comp " + words)); }
};

TEST_SUITE("device") {
  TEST_CASE("each sample kernel gives what NumPy does") {
    check_with_numpy(R"(
def run(kernel, wanted, *words, **inputs):
    for name, array in inputs.items(): np.save(name + '.npy', array)
    outcome = subprocess.run([f'{os.environ["SAMPLES"]}/kernels/{kernel}.comp', *words], capture_output=True, text=True)
    assert outcome.returncode == 0 and outcome.stderr == '', outcome.stderr
    got = np.load('out.npy')
    assert got.shape == wanted.shape and np.allclose(got, wanted, 1e-5, 1e-4), kernel
x, y = random.normal(size=(2, 37, 21))
run('add', x + y, '--in', 'a=x.npy', '--in', 'B=y.npy', '--out', 'c=out.npy', x=x, y=y)
run('saxpy', y + 2 * x, '--in', 'x=x.npy', '--inout', 'y=y.npy,out.npy', '--set', 'alpha=2')
run('transpose', x.T, '--in', 'x=x.npy', '--out', 'y=out.npy:f32:21x37', '--set', 'rows=37', '--set', 'columns=21')
run('sum', x.sum()[None], '--in', 'x=x.npy', '--out', 'total=out.npy:f32:1')
run('prefix_sum', x.cumsum().reshape(x.shape), '--in', 'x=x.npy', '--out', 'y=out.npy')
x[0, :2] = -93.4, 1000
run('gelu', x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))), '--in', 'x=x.npy', '--out', 'y=out.npy', x=x)

from PIL import Image
picture, weights = random.integers(0, 256, (19, 23, 3), 'u1'), random.normal(size=9)
Image.fromarray(picture).save('in.png')
edged = np.pad(picture, ((1, 1), (1, 1), (0, 0)), 'edge')
blurred = sum(w * edged[i // 3:i // 3 + 19, i % 3:i % 3 + 23] for i, w in enumerate(weights))
words = '--in', 'x=in.png', '--set', 'width=23', '--set', 'weights=' + ','.join(map(str, weights)), '-q', '--out'
run('convolve', blurred, *words, 'y=out.npy')
run('convolve', blurred, *words, 'y=out.png')
assert abs(np.array(Image.open('out.png')) - blurred.clip(0, 255)).max() < 0.51

board = start = random.random((20, 33)) < 0.4
for _ in range(30):
    around = sum(np.roll(board, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)) - board
    board = (around == 3) | board & (around == 2)
run('life', board, '--in', 'board=start.npy', '--out', 'next=out.npy', '--set', 'width=33', '--repeat', '30', '--swap', 'board,next', start=start)
)");
  }

  TEST_CASE("a wrong binding is an error that lists what the kernel declares") {
    const SaxpySandbox box;
    for (const auto& [words, cause] : {std::pair{"--in x=x.csv --set alpha=1", "nothing is bound to 'y'"},
                                       {"--in x=x.csv --out y=o.csv", "'alpha' has no value"},
                                       {"--in z=x.csv --out y=o.csv --set alpha=1", "it has no 'z'"},
                                       {"--in y=x.csv --out x=o.csv --set alpha=1", "cannot write 'x'"},
                                       {"--in x=y.csv --out y=o.csv --set alpha=1", "30.5"},
                                       {"--in x=x.csv --out y=o.csv --set alpha=1,2", "holds 1 numbers, not 2"},
                                       {"--in x=x.csv --out y=o.csv --set alpha=two", "expected a number"},
                                       {"--in x=x.csv --out y=o.npy::99999x99999 --set alpha=1", "binds at most"}}) {
      const Outcome outcome = box.gpuc_run(words);
      CHECK(outcome.status == 1);
      CHECK(outcome.err == Holding{cause});
      CHECK(outcome.err == Holding{"declares x (i32[], in readonly X), y (f32[], in Y), alpha (f32, push constant)"});
    }
    CHECK(box.files().size() == 3);
    box.write("k.comp", "layout(local_size_x = 1) in; shared float s[1 << 20]; void main() { s[0] = 1; }");
    CHECK(box.gpuc_run("").err == Holding{"bytes of shared memory"});
    box.write("k.comp", "layout(local_size_x = 1) in; void main() { float a[200000]; a[0] = 1; }");
    CHECK(box.gpuc_run("").err == Holding{"a local array of 800000 bytes"});
  }

  TEST_CASE("repeats add up in place, and out-of-bounds accesses do no harm") {
    const SaxpySandbox box;
    CHECK(box.gpuc_run("--in x=x.csv --inout y=y.csv --set alpha=-2 --repeat 5 --grid 100000").status == 0);
    CHECK(box.read("y.csv") == "0,0,0.5\n");
  }

  TEST_CASE("--expect names the first difference, and --bench leaves the result alone") {
    const SaxpySandbox box;
    const std::string words = "--in x=x.csv --expect y=y.csv --set alpha=10";
    CHECK(box.gpuc_run(words).err ==
          Holding{"1 of 3 values of 'y' differ by more than 1e-05; the first is y[2], which is 30 and should be 30.5"});
    const Outcome outcome = box.gpuc_run(words + " --tolerance 0.02 --out y=o.csv --bench --json");
    CHECK(nlohmann::json::parse(outcome.out)["bytes"] == 24);
    CHECK(box.read("o.csv") == "10,20,30\n");
  }

  TEST_CASE("padded types, blocks of several members and each kind of constant are laid out as declared") {
    const SaxpySandbox box;
    box.write("k.comp", R"(layout(local_size_x = 1) in;
      layout(constant_id = 0) const bool flips = false;
      layout(binding = 0) uniform U { float scale[2]; mat2 turn; } settings;
      layout(binding = 1) buffer B { uint count; vec3 points[]; };
      void main() {
        points[gl_GlobalInvocationID.x].xy = settings.turn * points[gl_GlobalInvocationID.x].xy * settings.scale[flips ? 1 : 0] + SHIFT;
        atomicAdd(count, 1);
      })");
    const Outcome outcome = box.gpuc_run(
        "--inout points=x.csv,- --out count=n.csv --set scale=1,10 --set turn=1,2,3,4 --set flips=true -D SHIFT=0.5");
    CHECK(outcome.out + outcome.err == "50.5,110.5,3\n");
    CHECK(box.read("n.csv") == "1\n");
  }

  TEST_CASE("a structure of several types takes a number for each field") {
    const SaxpySandbox box;
    box.write("k.comp", R"(layout(local_size_x = 1) in;
      struct Body { vec2 place; int charge; };
      layout(binding = 0) buffer B { Body bodies[]; };
      void main() { bodies[gl_GlobalInvocationID.x].place *= bodies[gl_GlobalInvocationID.x].charge--; })");
    box.write("good.csv", "1.5,2,-3\n0.25,1,16777218\n");
    CHECK(box.gpuc_run("--inout bodies=good.csv,-").out == "-4.5,-6,-4\n4194304.5,16777218,16777217\n");
    CHECK(box.gpuc_run("--inout bodies=good.csv:a,b").err == Holding{"'b' may be a column, a band or the output"});
    CHECK(box.gpuc_run("--inout bodies=y.csv,-").err == Holding{"field 3 of 'bodies': element 1 holds 30.5"});
  }

  TEST_CASE("a constant that leaves an array empty, or too large to share, is refused") {
    const SaxpySandbox box;
    box.write("k.comp", R"(layout(local_size_x = 1) in;
      layout(constant_id = 0) const int N = 4;
      shared float s[2 * N - 2];
      layout(binding = 0) buffer Y { float y[]; };
      void main() { s[1] = N; barrier(); y[0] = s[1]; })");
    CHECK(box.gpuc_run("--out y=-:f32:1 --set N=2").out == "2\n");
    CHECK(box.gpuc_run("--out y=-:f32:1 --set N=1").err == Holding{"an array a length of 0"});
    CHECK(box.gpuc_run("--out y=-:f32:1 --set N=-3").err == Holding{"an array a length of -8"});
    CHECK(box.gpuc_run("--out y=-:f32:1 --set N=1000001").err == Holding{"8000000 bytes of shared memory"});
  }

  TEST_CASE("a long loop gives the right answer, or an error") {
    const SaxpySandbox box;
    box.write("k.comp", R"(layout(local_size_x = 1) in;
      layout(binding = 0) buffer Y { uint y[]; };
      layout(binding = 1) buffer N { uint n; };
      void main() { for (uint i = 0; i < y.length(); i++) n += y[i] + 1; })");
    const Outcome outcome = box.gpuc_run("--out n=- --out y=y.npy:u32:100000");
    CHECK(outcome.status == (outcome.out == "100000\n" ? 0 : 1));
    CHECK((outcome.status == 0) != (outcome.err == Holding{"65535 iterations"}));
    CHECK(box.exists("y.npy") == (outcome.status == 0));
    CHECK(box.gpuc_run("--out n=- --out y=y.npy:u32:60000 --debug").out == "60000\n");
  }

  TEST_CASE("an index past a shared or local array is clamped, and one past a buffer is dropped") {
    const SaxpySandbox box;
    box.write("k.comp", R"(layout(local_size_x = 4) in;
      layout(constant_id = 0) const uint SIZE = 3;
      layout(binding = 0) buffer Y { int y[]; };
      struct Pair { int first; ivec2 rest[2]; };
      shared int common_ones[SIZE];
      void main() {
        int i = int(gl_GlobalInvocationID.x), far = i * 100000000 - 100000000;
        Pair own = Pair(1, ivec2[](ivec2(2, 3), ivec2(4, 5)));
        common_ones[min(i, 2)] = 10 * min(i, 2);
        barrier();
        y[i] = common_ones[far] + own.rest[far][i];
      })");
    CHECK(box.gpuc_run("--out y=-:i32:3").out == "24\n3\n25\n");
  }

  TEST_CASE("a kernel that needs what the device lacks is refused, and never gives zeros") {
    const SaxpySandbox box;
    box.write("k.comp", R"(#extension GL_EXT_shader_atomic_float : require
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer Y { float y; };
      void main() { atomicAdd(y, float(double(gl_LocalInvocationIndex) / 2)); })");
    const Outcome outcome = box.gpuc_run("--out y=-");
    CHECK((outcome.out == "3\n") != (outcome.status == 3 && outcome.err == Holding{"which this shader uses"}));
  }

  TEST_CASE("a small output of fixed size does not decide the grid") {
    const SaxpySandbox box;
    box.write("k.comp", R"(layout(local_size_x = 1) in;
      layout(binding = 0) readonly buffer X { uint x[]; };
      layout(binding = 1) buffer Bins { uint bins[2]; };
      void main() { atomicAdd(bins[x[gl_GlobalInvocationID.x] % 2], 1); })");
    const Outcome outcome = box.gpuc_run("--in x=x.csv --out bins=-");
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Holding{"--grid 3"});
    CHECK(box.gpuc_run("--in x=x.csv --out bins=- --grid 3").out == "1\n2\n");
  }

  TEST_CASE("past 65,535 workgroups, the last element is written once") {
    const SaxpySandbox box;
    box.write("k.comp",
              "layout(local_size_x = 2) in; layout(binding = 0) buffer Y { uint y[]; };"
              "void main() { atomicAdd(y[gl_GlobalInvocationID.x], 1); }");
    const std::string text = box.gpuc_run("--out y=-:u8:131071").out;
    CHECK(text.size() == 2 * 131071);
    CHECK(std::ranges::count(text, '1') == 131071);
  }

  TEST_CASE("--debug prints in order of invocation, from included files too, and is silent otherwise") {
    const SaxpySandbox box;
    box.write("say.glsl", R"(#define SAY(v) debugPrintfEXT("v, \"%v2d\" is 100%% %.2f", ivec2(v, -1), max(v, 0.5)))");
    box.write(
        "k.comp",
        "#version 460\n#extension GL_EXT_debug_printf : enable\n#include \"say.glsl\"\nlayout(local_size_x = 2) in;\n"
        "void main() { SAY(gl_GlobalInvocationID.x); if (gl_GlobalInvocationID.x == 0) debugPrintfEXT(\"again\\n\"); "
        "}");
    CHECK(box.gpuc_run("--debug").err ==
          "[0,0,0] v, \"0, -1\" is 100% 0.50\n[0,0,0] again\n[1,0,0] v, \"1, -1\" is 100% 1.00\n");
    CHECK(box.gpuc_run("").err.empty());
    CHECK(box.gpuc_run("--emit-spirv -").out.starts_with("\x03\x02\x23\x07"));
  }

  TEST_CASE("--watch runs on each save, and outlives a typo") {
    const SaxpySandbox box;
    Terminal terminal(box, "gpuc run k.comp --watch --in x=x.csv --out y=- --set alpha=1");
    terminal.await_text("1,2,3");
    const auto save = [&](const std::string& operation) {
      box.write_by_rename("k.comp", std::string(saxpy).replace(saxpy.find("+="), 2, operation));
    };
    save("-=");
    terminal.await_text("-1,-2,-3");
    save("= typo +");
    terminal.await_text("k.comp:5");
    save("= 5 +");
    terminal.await_text("6,7,8");
  }
}

}  // namespace
}  // namespace gpuc::test
