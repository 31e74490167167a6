// How --device auto chooses between the CPU and a Vulkan device.

#include "runtime/job.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

struct AutoDeviceSandbox : Sandbox {
  AutoDeviceSandbox() {
    environment.erase("GPUC_DEVICE");
    environment["GPUC_SOCKET"] = path("no socket");
    write("in/a.png", Picture::random({60, 40, 3}).file("png"));
  }
};

// A shell command. It is pinned to one core, so that the job is large for the CPU on any machine.
constexpr const char* large_job =
    "taskset -c $(taskset -cp $$ | grep -oE '[0-9]+$') "
    "gpuc pendulum --count 2000 --time 30 --model uncoupled -v --json";

TEST_CASE("a small job never opens Vulkan, and -v says why") {
  const AutoDeviceSandbox box;
  for (const std::string line :
       {"matmul --n 64", "imgproc --blur 1 in/a.png b.png", "imgproc in -o out/", "pendulum --time 1 -o p.npy"}) {
    const std::string said = box.ok(words_of(line + " -v --profile")).err;
    CHECK(said == Holding{"device: the CPU, since by estimate"});
    CHECK(said.find("start-up") == std::string::npos);
  }
}

TEST_CASE("the estimate is made again for a slower kind of device") {
  const Estimate product{.cpu_ms = 400, .device_ms = 30, .arithmetic_ms = 10};
  CHECK(product.device_ms_on({.type = DeviceType::Discrete, .tensor_cores = {{DType::F16, {}}}}) == 30);
  CHECK(product.device_ms_on({.type = DeviceType::Discrete}) < product.cpu_ms);
  CHECK(product.device_ms_on({.type = DeviceType::Integrated}) > product.cpu_ms);
}

TEST_CASE("with little address space, a product is right or says why not [memory]") {
  const AutoDeviceSandbox box;
  const std::string wanted = box.ok(words_of("matmul --n 300 --dtype i32")).out;
  CHECK(box.shell_ok("ulimit -v 300000; gpuc matmul --n 300 --dtype i32").out == wanted);
  CHECK(box.shell_ok("ulimit -v 300000; gpuc matmul --n 600 --verify").err == Holding{"verified"});
  CHECK(box.shell("ulimit -v 100000; gpuc calc 1").err == Holding{"ulimit -v"});
}

TEST_CASE("with no driver a large job still works, and only what needs Vulkan is exit 3 [slow]") {
  AutoDeviceSandbox box;
  box.environment["VK_DRIVER_FILES"] = box.environment["VK_ICD_FILENAMES"] = "/nothing";
  const Outcome outcome = box.shell_ok(large_job);
  CHECK(outcome.out == Holding{R"("device":"cpu")"});
  CHECK(outcome.err.find("by estimate") == std::string::npos);
  for (const std::string line : {"calc 1", "matmul --n 8 --bench", "imgproc --expr c.r=1 in/a.png b.png"})
    CHECK(box.shell("gpuc " + line).status == 3);
}

TEST_SUITE("device") {
  TEST_CASE("a large job goes to a GPU if there is one, and never to software Vulkan") {
    const bool has_gpu = choose_device(list_devices(), BestDevice{}).type != DeviceType::Software;
    const Outcome outcome = AutoDeviceSandbox().shell_ok(large_job);
    CHECK(outcome.err == Holding{has_gpu ? "since by estimate" : "device: the CPU, since there is no GPU"});
    CHECK((outcome.out == Holding{R"("device":"cpu")"}) != has_gpu);
  }
}

}  // namespace
}  // namespace gpuc::test
