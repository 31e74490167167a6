#include <fmt/format.h>

#include "run/run_sandbox.hpp"
#include "support/terminal.hpp"

namespace gpuc::test {
namespace {

struct ChainSandbox : RunSandbox {
  ChainSandbox() {
    write("add.comp", R"(#extension GL_EXT_debug_printf : enable
      layout(local_size_x = 2) in;
      layout(push_constant) uniform P { float amount; };
      layout(binding = 0) readonly buffer A { float a[]; };
      layout(binding = 1) writeonly buffer B { float b[]; };
      void main() {
        b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x] + amount;
        if (gl_GlobalInvocationID.x == 0) debugPrintfEXT("adds %g", amount);
      })");
    write("scale.comp", R"(layout(local_size_x = 1) in;
      layout(push_constant) uniform P { float amount; };
      layout(binding = 0) writeonly buffer Y { float y[]; };
      layout(binding = 1) readonly buffer Other { float b[]; };
      void main() { y[gl_GlobalInvocationID.x] = b[gl_GlobalInvocationID.x] * amount; })");
    // Only the one repeat sets the flag, so a chain that ran on would not stop.
    write("test.comp", R"(layout(local_size_x = 1) in;
      layout(push_constant) uniform P { uint turn; uint last; };
      layout(binding = 0) buffer Flags { uint before; float done; uint after; };
      void main() { before = after = 1; done = turn == last ? 0.5 : uintBitsToFloat(0x80000000u); })");
    write("a.csv", "1,2,4\n");
  }
};

TEST_CASE("run names what is wrong with a chain's command line") {
  const RunSandbox box;
  for (const auto& [words, cause] : {std::pair{"a.comp b.comp", "--then before each other one"},
                                     {"--then b.comp", "needs one kernel"},
                                     {"a.comp --temp t=f32:wide", "NAME[=TYPE:SHAPE]"},
                                     {"a.comp --temp t --out t=t.npy", "given twice"},
                                     {"a.comp --grid 4 --grid-from g", "both --grid and --grid-from"},
                                     {"a.comp --sampler s=cubic", "linear|nearest"},
                                     {"a.comp --sweep N=1", "two or more"},
                                     {"a.comp --sweep N=1,2", "needs a result"},
                                     {"a.comp --sweep N=1,2 --out y=-", "stdout"}})
    box.check_refused(words, cause, 2);
}

TEST_SUITE("device") {
  TEST_CASE("a chain shares buffers by name, and each kernel has its own options") {
    const ChainSandbox box;
    CHECK(box.printed(
              "add.comp --set amount=1 --in a=a.csv --temp b --then scale.comp --set amount=10 --grid 2 --out y=-") ==
          "20,30,0\n");
    const std::string words =
        "--set amount=1 --then scale.comp --set amount=10 add.comp --grid 1 --in a=a.csv --temp b=f32:3 --out y=y.csv";
    CHECK(box.attempt(words + " --debug").err == "add.comp [0,0,0] adds 1\n");
    CHECK(box.read("y.csv") == "20,30,0\n");
    const nlohmann::json report = box.report(words + " --bench");
    CHECK(report["passes"][1]["kernel"] == "scale.comp");
    CHECK(report["passes"][1]["grid"] == nlohmann::json{3, 1, 1});
    CHECK(report["bytes"] == 24);
    CHECK(box.printed("add.comp --set amount=1 --set b=0,0,7 --in a=a.csv --grid 2 --then scale.comp --set amount=10 "
                      "--out y=-") == "20,30,70\n");
  }

  TEST_CASE("a mistake in a chain lists what each kernel declares") {
    const ChainSandbox box;
    const std::string first = "add.comp --set amount=1 --in a=a.csv --out y=y.csv ";
    box.check_refused(first + "--then scale.comp --set amount=2",
                      "nothing is bound to 'b' of add.comp; add --in, --out or --inout b=FILE, or --temp b. add.comp "
                      "declares a (f32[], in readonly A), b (f32[], in B), amount (f32, push constant). scale.comp "
                      "declares y (f32[], in Y), b (f32[], in readonly Other), amount (f32, push constant)");
    const std::string both = first + "--temp b --then scale.comp ";
    box.check_refused(both, "'amount' of scale.comp has no value");
    box.check_refused(both + "--set amount=2 --temp c", "no kernel has 'c'");
    box.check_refused(both + "--set amount=2 --until b", "must be one number, not 3");
    box.check_refused(both + "--set amount=2 --until a", "no kernel can write 'a'");
    box.check_refused(both + "--set amount=2 --counter b", "must be a push constant or a uniform");
    box.check_refused(both + "--set amount=2 --grid-from b", "integers of 32 bits");
    box.write("whole.comp",
              "layout(binding = 0) buffer B { int b[]; }; layout(binding = 1) buffer Y { int y; }; void main() {}");
    box.check_refused(first + "--temp b --then whole.comp", "in whole.comp, 'b' has another type");
    CHECK(!box.exists("y.csv"));
  }

  TEST_CASE("--until ends the repeats at just the one that sets the member, with the buffers as that left them") {
    const ChainSandbox box;
    const std::string words =
        "add.comp --set amount=1 --inout a=a.csv,o.csv --temp b --swap a,b --counter turn --until done --then "
        "test.comp ";
    for (const int last : {0, 1, 6, 401}) {
      const nlohmann::json report = box.report(words + fmt::format("--set last={}", last));
      CHECK(report["repeats"] == last + 1);
      CHECK(report["finished"] == true);
      CHECK(box.read("o.csv") == fmt::format("{},{},{}\n", last + 2, last + 3, last + 5));
    }
    const Outcome outcome = box.attempt(words + "--set last=9 --repeat 4");
    CHECK(outcome.status == 0);
    CHECK(outcome.err == Holding{"done is still zero after 4 repeats"});
    CHECK(box.read("o.csv") == "5,6,8\n");
  }

  TEST_CASE("--until holds for a grid that has to be folded") {
    const ChainSandbox box;
    box.write("wide.comp", R"(layout(local_size_x = 1) in;
      layout(binding = 0) buffer N { uint n; };
      void main() { if (gl_GlobalInvocationID.x == 65999) n++; })");
    CHECK(box.printed("wide.comp --grid 66000 --out n=- --then test.comp --set last=2 --counter turn --until done") ==
          "3\n");
  }

  TEST_CASE("--grid-from runs the workgroups that a kernel asks for, unless they are too many") {
    const RunSandbox box;
    box.write("k.comp", R"(layout(local_size_x = 2) in;
      layout(binding = 0) buffer G { uint n; uvec2 wanted; uvec2 groups; };
      void plan() { groups = wanted; }
      void count() { atomicAdd(n, gl_NumWorkGroups.y); })");
    const std::string words = " --then k.comp --entry count --grid-from groups --out n=- --repeat 2";
    CHECK(box.printed("k.comp --entry plan --set wanted=3,5" + words) == "300\n");
    CHECK(box.printed("k.comp --entry plan --set wanted=0,5" + words) == "0\n");
    box.check_refused("k.comp --entry plan --set wanted=1,4000000000" + words,
                      "'groups' asks for 1x4000000000x1 workgroups");
  }

  TEST_CASE("Ctrl-C ends a chain that never would, and --watch sees any kernel of one") {
    const ChainSandbox box;
    {
      Terminal terminal(box, "gpuc run test.comp --set turn=0 --set last=1 --until done --out after=after.csv");
      terminal.await_text("repeats");
      terminal.type("\x03");
      terminal.await_text("status 130.");
      CHECK(!box.exists("after.csv"));
    }
    Terminal terminal(
        box,
        "gpuc run add.comp --set amount=1 --in a=a.csv --temp b --then scale.comp --set amount=2 --out y=- --watch");
    terminal.await_text("4,6,10");
    std::string text = box.read("scale.comp");
    box.write_by_rename("scale.comp", text.replace(text.find("* amount"), 1, "/"));
    terminal.await_text("1,1.5,2.5");
  }

  TEST_CASE("--sweep ranks each combination of macros and constants, and refuses one with another result") {
    const RunSandbox box;
    box.write("k.comp", R"(layout(local_size_x = WG) in;
      layout(constant_id = 0) const uint STEP = 1;
      layout(binding = 0) buffer Y { uint y[]; };
      void main() { y[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x * (STEP % 2); })");
    const nlohmann::json rows = box.report("k.comp --sweep WG=99999,2 --sweep STEP=1,3 --out y=y.csv:u32:3")["sweep"];
    REQUIRE(rows.size() == 4);
    CHECK(rows[0]["values"]["WG"] == "2");
    CHECK(rows[0]["median_ms"] <= rows[1]["median_ms"]);
    CHECK(rows[1]["result"] == "same");
    CHECK(rows[2]["reason"].get<std::string>() == Holding{"too large"});
    CHECK(box.read("y.csv") == "0\n1\n2\n");

    const Outcome outcome = box.attempt("k.comp -D WG=2 --sweep STEP=1,2 --out y=wrong.csv:u32:3");
    CHECK(outcome.status == 1);
    CHECK(outcome.out == Holding{"different"});
    CHECK(outcome.err == Holding{"with STEP=2, against STEP=1: 2 of 3 values of 'y' differ"});
    CHECK(!box.exists("wrong.csv"));
    box.check_refused("k.comp -D WG=2 --sweep TYPO=1,2 --out y=y.csv:u32:3",
                      "'TYPO' is neither a constant nor a macro");
  }
}

}  // namespace
}  // namespace gpuc::test
