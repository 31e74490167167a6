#include "gpu/device_choice.hpp"

#include "runtime/global_options.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

std::vector<DeviceInfo> machine() {
  return {{.index = 0, .name = "llvmpipe", .type = DeviceType::Software, .memory = 900},
          {.index = 1, .name = "Intel Graphics", .type = DeviceType::Integrated, .memory = 800},
          {.index = 2, .name = "GeForce 3060", .type = DeviceType::Discrete, .memory = 12},
          {.index = 3, .name = "GeForce 4090", .type = DeviceType::Discrete, .memory = 24},
          {.index = 4, .name = "Old card", .type = DeviceType::Discrete, .memory = 99, .why_unusable = "too old"}};
}

std::size_t chosen(std::string_view request, const std::vector<DeviceInfo>& devices = machine()) {
  return choose_device(devices, DeviceRequest::parse(request).choice).index;
}

TEST_CASE("devices rank by type, then memory, and go by index or name") {
  CHECK(chosen("auto") == 3);
  CHECK(chosen("gpu") == 3);
  CHECK(chosen("1") == 1);
  CHECK(chosen("LLVM") == 0);
  CHECK(chosen("geforce") == 3);
  CHECK(chosen("3060") == 2);
  CHECK(chosen("vulkan", {machine()[0]}) == 0);
}

TEST_CASE("a device that is not there is a device error that says what is") {
  const auto refusal = [](std::string_view request, const std::vector<DeviceInfo>& devices) {
    return error_of([&] { chosen(request, devices); }, ErrorKind::Device);
  };
  CHECK(refusal("7", machine()) == Holding{"1 is Intel Graphics"});
  CHECK(refusal("radeon", machine()) == Holding{"contains 'radeon'"});
  CHECK(refusal("4", machine()) == Holding{"too old"});
  CHECK(refusal("gpu", {machine()[0]}) == Holding{"no hardware device"});
  CHECK(refusal("auto", {}) == Holding{"no Vulkan device"});
}

}  // namespace
}  // namespace gpuc::test
