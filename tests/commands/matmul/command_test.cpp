// The matmul command's options, reports and errors.

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include "commands/matmul.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/faults.hpp"
#include "support/sandbox.hpp"

namespace gpuc::test {
namespace {

using nlohmann::json;

Outcome command(const Sandbox& box, std::string_view flags, std::string_view input = {}) {
  return box.run(words_of("matmul " + std::string(flags)), input);
}

json report_of(const Sandbox& box, const std::string& flags) {
  const Outcome outcome = command(box, flags + " --json");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return json::parse(outcome.out);
}

TEST_ON_BOTH_PATHS("text goes in through files and pipes, and comes out as CSV") {
  const Sandbox box;
  box.write("a.csv", "1,2\n3,4\n");
  CHECK(command(box, "a.csv -", "0.5 0\n0 2\n").out == "0.5,4\n1.5,8\n");
  CHECK(command(box, "a.csv - --format tsv --transpose-a", "1,0\n0,1\n").out == "1\t3\n2\t4\n");
  CHECK(command(box, "a.csv -", "1,1\n").out == "3\n7\n");
  CHECK(command(box, "- a.csv", "1\n1\n").out == "4\n6\n");
  const std::string square = command(box, "a.csv a.csv --format npy").out;
  CHECK(command(box, "- -", square + square).out == "199,290\n435,634\n");
  CHECK(command(box, "a.csv a.csv -o a.csv").status == 0);
  CHECK(box.read("a.csv") == "7,10\n15,22\n");
}

TEST_ON_BOTH_PATHS("random operands depend on the seed alone, and --verify reports on their product") {
  const Sandbox box;
  const json report = report_of(box, "--n 33 --m 21 --k 47 --seed 5 --verify");
  CHECK(report["shape"] == json{21, 33});
  CHECK(report["verify"]["checked"] == 21 * 33);
  CHECK(report["verify"]["max_error"] < 1e-5);
  CHECK(report["checksum"] == report_of(box, "--n 33 --m 21 --k 47 --seed 5")["checksum"]);
  CHECK(report["checksum"] != report_of(box, "--n 33 --m 21 --k 47 --seed 6")["checksum"]);
  CHECK(command(box, "--n 33 --m 21 --k 47").out == Holding{"21x47 @ 47x33 f32"});
}

TEST_CASE("values that are too small for --dtype get a notice, and --verify says what it leaves out") {
  const Sandbox box;
  box.write("a.csv", "1e-9,0\n1,1\n");
  const Outcome outcome = command(box, "a.csv a.csv --dtype f16 --verify");
  CHECK(outcome.err == Holding{"a.csv: 33% of the values are too small for f16"});
  CHECK(outcome.err == Holding{"not counting the operands' rounding to f16"});
  CHECK(command(box, "a.csv a.csv --dtype f32").err.empty());
}

TEST_CASE("bad operands are exit 1 and bad usage exit 2, with the cause and no output") {
  const Sandbox box;
  box.write("a.csv", "1,2,3,4\n1,2,3,4\n1,2,3,70000\n");
  box.write("b.csv", "1,2\n1,2\n1,2\n1,2\n1,2\n");
  box.write("cut.npy", command(box, "--n 9 -o - --format npy").out.substr(0, 200));
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"a.csv b.csv", 1, "cannot multiply 3x4 by 5x2"},
      {"a.csv missing.csv", 1, "missing.csv: cannot open"},
      {"cut.npy a.csv", 1, "cut.npy: the file is cut short"},
      {"a.csv a.csv --transpose-b --dtype f16", 1, "a.csv: row 3, column 4 holds 70000, which does not fit f16"},
      {"a.csv a.csv --transpose-b --dtype i32", 1, "overflows i32; use --dtype i64"},
      {"--n 3000000", 1, "memory"},
      {"--n 18446744073709551615", 1, "too large"},
      {"a.csv", 2, "needs two arrays"},
      {"a.csv b.csv --n 4", 2, "not both"},
      {"--n -4", 2, "a whole number"},
      {"--n 4 --dtype f8", 2, "f32, f64, f16, bf16, i8, i32, i64"},
      {"--n 4 --kernel best", 2, "naive, coalesced"},
      {"--n 4 --kernel all", 2, "goes with --bench"},
      {"--n 4 --bench", 2, "always uses Vulkan"}};
  for (const auto& [flags, status, message] : cases) {
    const Outcome outcome = command(box, flags + " -o c.npy");
    CHECK_MESSAGE(outcome.status == status, flags);
    CHECK(outcome.err == Holding{message});
    CHECK_FALSE(box.exists("c.npy"));
  }
  CHECK(command(box, "--n").err == Holding{"--n needs a value"});
}

TEST_SUITE("device") {
  TEST_CASE("a named kernel that cannot take the type or the device says so") {
    const Sandbox box;
    CHECK(command(box, "--n 17 --kernel split --dtype f64").err == Holding{"it takes f32, not f64"});
    const Outcome rounded = command(box, "--n 17 --kernel tensor");
    CHECK(rounded.err == Holding{"rounded to f16"});
    CHECK((rounded.status == 3 ? rounded.err == Holding{"cannot run on"} : rounded.out == Holding{"f16, tensor"}));
  }

  TEST_CASE("--bench accounts for the whole ladder, with the chosen kernel first and the CPU last [slow]") {
    const Sandbox box;
    const json report = report_of(box, "--n 65 --bench --kernel all");
    CHECK(report["results"].front()["kernel"] == report_of(box, "--n 65")["kernel"]);
    CHECK(report["results"].back()["kernel"] == "cpu");
    CHECK(report["results"].size() + report["skipped"].size() == matmul::kernels().size());
    for (const json& result : report["results"]) {
      CHECK(result["gflops"].get<double>() * result["median_ms"].get<double>() == doctest::Approx(2e-6 * 65 * 65 * 65));
      CHECK(result["total_ms"] > 0);
      CHECK(result["rel_error"] > (result["dtype"] == "f16" ? 1e-5 : 1e-9));
      CHECK(result["rel_error"] < (result["dtype"] == "f16" ? 1e-3 : 1e-6));
    }
    CHECK(command(box, "--n 65 --bench").out == Holding{"GFLOP/s"});
  }

  TEST_CASE("--tune stores winners that later products use, and a damaged file does no harm [slow]") {
    Sandbox box;
    box.environment["GPUC_CACHE_DIR"] = box.path("cache");
    const json tuned = report_of(box, "--tune");
    const std::string file = tuned["file"];
    json stored = json::parse(box.read(file));
    CHECK(stored["version"] == 1);
    const json& winner = stored["winners"].at(0);
    CHECK(winner["gflops"] >= winner["default_gflops"]);
    const std::string product =
        "-v --verify --k 32 --n " + winner["size"].dump() + " --kernel " + winner["kernel"].get<std::string>();
    const Outcome used = command(box, product);
    CHECK(used.err == Holding{"tiling: from"});

    stored["winners"][0]["down"] = 1000;
    for (const std::string& text : {stored.dump(), stored.dump().substr(0, 50), std::string(R"({"version": 99})")}) {
      box.write(file, text);
      const Outcome outcome = command(box, product);
      CHECK(outcome.out == used.out);
      CHECK(outcome.err != Holding{"tiling: from"});
      CHECK((outcome.err == Holding{"ignored"}) == (text != stored.dump()));
    }
  }

  TEST_CASE("a type that the device lacks goes to the CPU, with a notice and its full precision") {
    const Sandbox box;
    box.write("a.csv", "16777217\n");
    const Descriptor messages(::creat(box.path("messages").c_str(), 0600));
    Log log(messages.get(), Verbosity::Normal);
    ContextOptions minimal = device_options();
    minimal.minimal_device = true;
    Runtime runtime(minimal);
    const GlobalOptions global{.device = DeviceRequest::parse("vulkan")};
    const Invocation call{.working_directory = box.root()};
    Job job(global, call, runtime, log);
    run_matmul({.inputs = {"a.csv", "a.csv"}, .output = "c.csv"}, job);
    CHECK(box.read("c.csv") == "281475010265089\n");
    CHECK(box.read("messages") == Holding{"no f64 arithmetic, so the CPU does this product"});
  }

  TEST_CASE("a device lost in mid-product is exit 3, with no output") {
    const Sandbox box;
    const Fault fault(Fault::Kind::LostDevice, 6);
    const Outcome outcome = command(box, "--n 401 --max-memory 512K -o c.npy");
    CHECK(outcome.status == 3);
    CHECK(outcome.err == Holding{"lost"});
    CHECK_FALSE(box.exists("c.npy"));
  }
}

}  // namespace
}  // namespace gpuc::test
