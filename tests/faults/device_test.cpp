#include "faults/tasks.hpp"
#include "support/faults.hpp"
#include "support/server.hpp"

namespace gpuc::test {
namespace {

// Injects the fault after more and more successful calls, until the task finishes before it.
void sweep(Fault::Kind kind, int status, const std::string& cause) {
  const FaultSandbox box;
  for (const Task& task : tasks()) {
    if (task.needs_server()) continue;
    const std::string wanted = box.ok(words_of(task.arguments("-"))).out;
    Outcome outcome{.status = -1};
    for (std::size_t successes = 0; outcome.status != 0; successes += 1 + successes / 2) {
      INFO(task.words, ", after ", successes, " calls");
      REQUIRE(successes < 1000);
      const Fault fault(kind, successes);
      outcome = box.run(words_of(task.arguments(task.output())));
      if (outcome.status != 0 || successes == 0) box.check_failure(outcome, status, cause);
    }
    CHECK((box.read(task.output()) == wanted));
    box.restore_outputs();
  }
  for (const std::string words : {"devices --bench", "matmul --tune", "matmul --n 64 --bench",
                                  "imgproc in.png in.jpg -o out/", "info --hash in.png in.jpg"}) {
    INFO(words);
    const Fault fault(kind);
    const Outcome outcome = box.run(words_of("-q " + words));
    CHECK(outcome.status == status);
    CHECK(outcome.err == Holding{cause});
    box.check_nothing_lost();
  }
}

TEST_SUITE("device") {
  TEST_CASE("a device that is lost at any submission is exit 3 from each command [slow]") {
    sweep(Fault::Kind::LostDevice, 3, "the device was lost");
  }

  TEST_CASE("a device that is lost during any wait is exit 3 from each command [slow]") {
    sweep(Fault::Kind::LostWhileWaiting, 3, "the device was lost");
  }

  TEST_CASE("device memory that runs out at any allocation is exit 1 from each command [slow]") {
    sweep(Fault::Kind::NoDeviceMemory, 1, "out of device memory; --max-memory");
  }

  TEST_CASE("a server keeps its buffers when memory runs out, and names them when the device is lost [slow]") {
    const FaultSandbox box;
    const Server server(box);
    box.ok(words_of("buffer put x x.npy"));
    {
      const Fault fault(Fault::Kind::NoDeviceMemory);
      box.check_failure(box.run(words_of("buffer put x in.png")), 1, "out of device memory");
    }
    CHECK((box.ok(words_of("buffer get x --format npy")).out == box.read("x.npy")));
    const Fault fault(Fault::Kind::LostDevice);
    const Outcome outcome = box.run(words_of("buffer get x out/result.npy"));
    CHECK(outcome.status == 3);
    CHECK(outcome.err == Holding{"these buffers went with it: x"});
    box.check_nothing_lost();
  }
}

TEST_CASE("with no driver, each command is exit 3, unless the choice is automatic and the CPU can do it") {
  FaultSandbox box;
  box.environment["VK_DRIVER_FILES"] = box.environment["VK_ICD_FILENAMES"] = "/nonexistent";
  for (const std::string device : {"vulkan", "gpu", "auto"}) {
    box.environment["GPUC_DEVICE"] = device;
    for (const Task& task : tasks()) {
      INFO(task.words, " on ", device);
      if (device == "auto" && task.has_cpu_path) {
        const Outcome outcome = box.shell_ok(task.script("-"));
        CHECK(outcome.err.empty());
        CHECK((outcome.out == box.shell_ok(task.script("-") + " --device cpu").out));
      } else {
        box.check_failure(box.shell(task.script(task.output())), 3, "no Vulkan device: ");
      }
    }
    for (const std::string words : {"serve", "devices --bench", "matmul --tune", "matmul --n 4 --bench"})
      box.check_failure(box.shell("gpuc " + words), 3, "no Vulkan device: ");
  }
}

}  // namespace
}  // namespace gpuc::test
