// What every command shares: options, exit codes and streams.
#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/sandbox.hpp"

namespace gpuc::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* no_driver =
    "export VK_DRIVER_FILES=/nonexistent VK_ICD_FILENAMES=/nonexistent; unset GPUC_DEVICE; ";

TEST_CASE("help and the version need no driver, and each help ends with examples") {
  const Sandbox box;
  CHECK(box.shell_ok(std::string(no_driver) + "gpuc --version").out.starts_with("gpuc 0."));
  for (const std::string command :
       {"", "buffer", "calc", "devices", "imgproc", "matmul", "pendulum", "run", "serve", "view"}) {
    const Outcome help = box.shell_ok(no_driver + ("gpuc " + command) + " --help");
    CHECK(help.out.substr(help.out.rfind("\n\n")).starts_with("\n\nExamples:\n  "));
    CHECK(help.out.find("\n\n\n") == std::string::npos);
    for (const std::string_view line : split(help.out, '\n')) CHECK_MESSAGE(line.size() <= 100, line);
    CHECK(help.err.empty());
  }
}

TEST_CASE("bad usage is exit 2 and one line that names the cause") {
  const Sandbox box;
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "name a command"},
      {{"frobnicate"}, "unknown command 'frobnicate'"},
      {{"matmul", "--nope"}, "unknown option '--nope'"},
      {{"devices", "extra"}, "unexpected argument 'extra'"},
      {{"matmul", "--n"}, "--n"},
      {{"matmul", "--n", "-3"}, "'-3'"},
      {{"--max-memory", "lots", "devices"}, "--max-memory: expected a size"},
      {{"matmul", "--n", "2", "--json", "-o", "-"}, "both go to stdout"},
      {{"matmul", "--n", "2", "--json", "--profile=-"}, "both go to stdout"},
  };
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = box.run(arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK(outcome.err.starts_with("gpuc: "));
    CHECK(outcome.err == Holding{cause});
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
  }
}

TEST_CASE("with no driver, Vulkan work is exit 3 and the CPU path still works") {
  const Sandbox box;
  const Outcome failed = box.shell(std::string(no_driver) + "gpuc matmul --n 4 --device vulkan -o c.npy");
  CHECK(failed.status == 3);
  CHECK(failed.err == Holding{"no Vulkan device"});
  CHECK(box.files().empty());
  CHECK(box.shell_ok(std::string(no_driver) + "gpuc matmul --n 4 --device cpu").out == Holding{"checksum"});
  CHECK(box.shell_ok(std::string(no_driver) + "gpuc devices --json").out == "{\"devices\":[]}\n");
}

TEST_CASE("a closed pipe ends the program quietly") {
  const Outcome outcome = Sandbox().shell("gpuc matmul --n 600 -o - | head -c 10 >/dev/null");
  CHECK(outcome.status == 141);
  CHECK(outcome.err.empty());
}

TEST_CASE("a write that fails leaves no file") {
  const Sandbox box;
  const Outcome outcome = box.shell("ulimit -f 8; gpuc matmul --n 200 -o c.npy");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Holding{"c.npy: cannot write"});
  CHECK(box.files().empty());
}

TEST_CASE("an output such as /dev/stdout is written at the stream's current offset") {
  const Sandbox box;
  box.write("a.csv", "2\n");
  box.shell_ok("for name in stdout fd/1 stderr fd/2; do gpuc matmul a.csv a.csv -o /dev/$name; echo x; done >all 2>&1");
  CHECK(box.read("all") == "4\nx\n4\nx\n4\nx\n4\nx\n");
}

TEST_CASE("binary data is never written to a terminal") {
  const Sandbox box;
  if (!box.has_or_skip("script --version")) return;
  const Outcome outcome = box.shell("script -qec 'gpuc matmul --n 2 --format npy -o -' /dev/null");
  CHECK(outcome.status == 2);
  CHECK(outcome.out == Holding{"is a terminal"});
}

TEST_SUITE("device") {
  TEST_CASE("global options go before or after the command, and override the environment") {
    Sandbox box;
    box.environment["GPUC_DEVICE"] = "no such card";
    CHECK(box.run({"matmul", "--n", "4"}).status == 3);
    const Outcome before = box.ok({"--device", device_name(), "-v", "matmul", "--n", "4"});
    const Outcome after = box.ok({"matmul", "--n", "4", "-v", "--device", device_name()});
    CHECK(before.out == after.out);
    CHECK(before.err == Holding{"as asked"});
    CHECK(before.err == Holding{"kernel: "});
  }

  TEST_CASE("auto says so in one line when it falls back to software Vulkan, unless quiet") {
    Sandbox box;
    box.environment.erase("GPUC_DEVICE");
    const bool software = choose_device(list_devices(), BestDevice{}).type == DeviceType::Software;
    CHECK(std::ranges::count(box.ok({"calc", "1"}).err, '\n') == (software ? 1 : 0));
    CHECK(box.ok({"calc", "1", "-q"}).err.empty());
    CHECK(box.run({"matmul", "--n", "4", "--device", "gpu"}).status == (software ? 3 : 0));
  }

  TEST_CASE("the profile has each stage, as a table or a Chrome trace") {
    const Sandbox box;
    const Outcome table = box.ok({"matmul", "--n", "64", "--profile", "-o", "c.npy"});
    for (const auto* stage : {"start-up", "compile pipeline", "upload", "matmul/", "download", "write"}) {
      CHECK(table.err == Holding{stage});
    }
    CHECK(box.ok({"matmul", "--n", "64", "--profile=trace.json"}).err.empty());
    const auto events = nlohmann::json::parse(box.read("trace.json"))["traceEvents"];
    CHECK(std::ranges::any_of(events, [](const auto& e) { return e.value("cat", "") == "device" && e["dur"] > 0; }));
  }

  TEST_CASE("the cache goes where it is told, and may be unusable") {
    Sandbox box;
    box.environment["GPUC_CACHE_DIR"] = "/dev/null/cache";
    const std::string expected = box.ok({"matmul", "--n", "4"}).out;
    box.environment.erase("GPUC_CACHE_DIR");
    box.environment["XDG_CACHE_HOME"] = box.path("xdg");
    CHECK(box.ok({"matmul", "--n", "4", "--no-server"}).out == expected);
    CHECK(!box.files("xdg/gpuc").empty());
  }

  TEST_CASE("devices lists the test device as the default, and measures it [slow]") {
    const Sandbox box;
    const DeviceInfo expected = shared_gpu().info();
    CHECK(box.ok({"devices"}).out == Holding{expected.name + " (default)"});
    const auto device = nlohmann::json::parse(box.ok({"devices", "--json", "--bench"}).out)["devices"][expected.index];
    CHECK(device["name"] == expected.name);
    CHECK(device["type"] == name_of(expected.type));
    CHECK(device["default"] == true);
    CHECK(device["limits"]["buffer_range"] >= 1 << 27);
    CHECK(device.contains("why_no_tensor_cores") != device["tensor_cores"].get<bool>());
    for (const auto* rate : {"copy_gbps", "upload_gbps", "download_gbps", "dispatch_ms", "f32_gflops"}) {
      CHECK(device["bench"][rate] > 0);
    }
  }
}

}  // namespace
}  // namespace gpuc::test
