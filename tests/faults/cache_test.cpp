#include <random>

#include "faults/tasks.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

// The files in turn have a byte inverted, are truncated, are emptied, or are replaced by a folder.
void damage(const Sandbox& box, const std::string& folder) {
  std::mt19937 random(1);
  for (std::size_t turn = 0; const std::string& name : box.files(folder)) {
    const std::string path = folder + "/" + name;
    std::string bytes = box.read(path);
    std::filesystem::remove(box.path(path));
    const std::size_t at = random() % bytes.size();
    bytes[at] = static_cast<char>(~bytes[at]);
    if (turn % 4 == 1) bytes.resize(at);
    if (turn % 4 == 2) bytes.clear();
    box.write(turn % 4 == 3 ? path + "/in the way" : path, bytes);
    ++turn;
  }
}

std::string result_of(const FaultSandbox& box, const Task& task) {
  const Outcome outcome = box.shell_ok(task.script("-"));
  CHECK(outcome.err.empty());
  return outcome.out;
}

TEST_SUITE("device") {
  TEST_CASE("processes race on a cold cache, which is then damaged, and each command's result stays the same [slow]") {
    FaultSandbox box;
    box.environment["GPUC_VALIDATE"] = "0";
    for (const Task& task : tasks()) {
      INFO(task.words);
      box.environment["GPUC_CACHE_DIR"] = box.path("cache");
      // Lavapipe compiles slowly, and every command reaches the cache through the same code.
      const bool is_first = &task == tasks().data();
      const int processes = is_first || shared_gpu().info().type != DeviceType::Software ? 16 : 2;
      const std::string race = "pids=(); for i in {1.." + std::to_string(processes) + "}; do gpuc " +
                               task.arguments("racer$i") +
                               " & pids+=($!); done; for pid in ${pids[@]}; do wait $pid; done";
      CHECK(box.shell_ok("rm -rf cache\n" + task.prologue() + race).err.empty());
      const std::string wanted = box.read("racer1");
      CHECK(wanted.size() > 1 << 16);
      for (int i = 2; i <= processes; ++i) CHECK((box.read("racer" + std::to_string(i)) == wanted));
      if (task.needs_server()) continue;  // It compiles nothing.

      const Outcome warm = box.shell_ok(task.script("-") + " --profile");
      CHECK((warm.out == wanted));
      CHECK(warm.err.find("compile GLSL") == std::string::npos);
      CHECK(!box.files("cache").empty());
      damage(box, "cache");
      CHECK((result_of(box, task) == wanted));
    }
  }

  TEST_CASE("with a cache that is read-only or full, each command gives the same result [slow]") {
    FaultSandbox box;
    box.environment["GPUC_VALIDATE"] = "0";
    if (!box.has_or_skip("mkdir cache; unshare --map-root-user --mount mount -t tmpfs none cache")) return;
    for (const Task& task : tasks()) {
      const std::string wanted = result_of(box, task);
      box.write("task.sh", task.script("-"));
      for (const std::string option : {"ro", "size=4k"}) {
        INFO(task.words, " ", option);
        const Outcome outcome =
            box.shell_ok("GPUC_CACHE_DIR=cache unshare --map-root-user --mount bash -ec 'mount -t tmpfs -o " + option +
                         " none cache; . ./task.sh'");
        CHECK(outcome.err.empty());
        CHECK((outcome.out == wanted));
      }
    }
  }
}

}  // namespace
}  // namespace gpuc::test
