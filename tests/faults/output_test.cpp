#include <csignal>
#include <set>

#include "base/text.hpp"
#include "faults/tasks.hpp"

namespace gpuc::test {
namespace {

// Each prints a report.
constexpr std::array reporting_commands{"devices",
                                        "--help",
                                        "matmul --n 4",
                                        "calc 1 --stats",
                                        "imgproc --list-presets",
                                        "info in.png x.npy",
                                        "compare in.png in.jpg",
                                        "info --stats --json in.jpg",
                                        "info --hash --check in.jpg",
                                        "calc x x=x.npy --percentiles 50 --histogram 4",
                                        "imgproc --contrast 0.7 --save-preset -",
                                        "view in.png --graphics sixel",
                                        "run double.comp --emit-spirv -",
                                        "pendulum --count 1 --time 0 --json"};

std::vector<std::string> scripts_that_print() {
  std::vector<std::string> scripts;
  for (const Task& task : tasks()) scripts.push_back(task.script("-"));
  for (const std::string words : reporting_commands) scripts.push_back("gpuc -q " + words);
  return scripts;
}

TEST_SUITE("device") {
  TEST_CASE("the fault tests cover every command") {
    if (tasks().size() < all_tasks().size()) return skip("contact sheets need Pango, and COG needs GDAL");
    std::set<std::string> commands;
    for (const Task& task : tasks()) commands.insert(words_of(task.words)[0]);
    for (const std::string words : reporting_commands) commands.insert(words_of(words)[0]);
    const std::string offered = Sandbox().ok({"--complete", ""}).out;
    for (const std::string_view line : split(trim(offered), '\n')) {
      const std::string command(line.substr(0, line.find('\t')));
      // The server has fault tests of its own.
      CHECK_MESSAGE((command == "serve" || commands.contains(command)), command);
    }
  }

  TEST_CASE("on a full disk, each command fails and loses nothing [slow]") {
    const FaultSandbox box;
    if (!box.has_or_skip("unshare --map-root-user --mount mount -t tmpfs none out")) return;
    for (const Task& task : tasks()) {
      INFO(task.words);
      // The old outputs fill all but a few pages of the disk. It goes with its namespace, so it is copied out.
      box.write("task.sh", task.script(task.output()));
      const Outcome outcome = box.shell(
          R"sh(
        status=0
        unshare --map-root-user --mount bash -c '
          cp -a out before
          mount -t tmpfs -o nr_blocks=$(($(ls out | wc -l) + 4)) none out
          mv before/* out
          rmdir before
          bash -e task.sh
          status=$?
          cp -a out after
          exit $status' || status=$?
        rm -r out
        mv after out
        exit $status)sh");
      box.check_failure(outcome, 1, task.output() + ": cannot write: No space left on device");
    }
  }

  TEST_CASE("with stdout on a full disk, each command fails [slow]") {
    const FaultSandbox box;
    for (const std::string& script : scripts_that_print()) {
      INFO(script);
      box.check_failure(box.shell(script + " >/dev/full"), 1, "stdout: cannot write: No space left on device");
    }
  }

  TEST_CASE("killed in mid-write, each command leaves the old file and no other [slow]") {
    const FaultSandbox box;
    for (const Task& task : tasks()) {
      INFO(task.words);
      const Outcome outcome =
          box.shell("export LD_PRELOAD=$(dirname \"$(type -P gpuc)\")/libkiller.so\n" + task.script(task.output()));
      if (task.needs_server()) {
        box.check_failure(outcome, 1, "the server ended before the job did");
      } else {
        CHECK(outcome.status == 128 + SIGKILL);
      }
      box.check_nothing_lost();
    }
  }

  TEST_CASE("on a closed pipe, each command ends quietly [slow]") {
    const FaultSandbox box;
    for (const std::string& script : scripts_that_print()) {
      INFO(script);
      const Outcome outcome = box.shell("exec 5> >(true); wait $!\n" + script + " >&5");
      CHECK(outcome.status == 128 + SIGPIPE);
      CHECK(outcome.err.empty());
    }
  }
}

}  // namespace
}  // namespace gpuc::test
