#include "support/device.hpp"

#include <cstdlib>
#include <iostream>
#include <mutex>
#include <utility>

#include "runtime/global_options.hpp"
#include "support/check.hpp"
#include "support/files.hpp"
#include "support/server.hpp"

namespace gpuc::test {
namespace {

std::mutex messages_mutex;
std::vector<std::string> messages;
std::optional<Context> shared;
std::optional<Context> minimal;

}  // namespace

std::string device_name() {
  const char* chosen = std::getenv("GPUC_TEST_DEVICE");
  std::string name = chosen ? chosen : "llvmpipe";
  if (DeviceRequest::parse(name).kind != DeviceRequest::Kind::Vulkan) {
    throw std::invalid_argument("GPUC_TEST_DEVICE must name a Vulkan device");
  }
  return name;
}

bool validating() {
  const char* setting = std::getenv("GPUC_TEST_VALIDATE");
  return !setting || std::string_view(setting) != "0";
}

ContextOptions device_options() {
  if (!in_device_suite()) throw std::logic_error("a test that opens a device belongs in the suite \"device\"");
  ContextOptions options{.device = DeviceRequest::parse(device_name()).choice, .cache_folder = shared_cache_folder()};
  if (validating()) {
    options.validation = [](std::string_view message) {
      const std::scoped_lock lock(messages_mutex);
      messages.emplace_back(message);
    };
  }
  return options;
}

Context shared_gpu() {
  const ContextOptions options = device_options();
  return shared ? *shared : shared.emplace(options);
}

Context minimal_gpu() {
  ContextOptions options = device_options();
  options.minimal_device = true;
  return minimal ? *minimal : minimal.emplace(options);
}

std::vector<std::string> take_validation_messages() {
  const std::scoped_lock lock(messages_mutex);
  return std::exchange(messages, {});
}

bool close_shared_devices() {
  stop_shared_server();
  shared.reset();
  minimal.reset();
  const std::vector<std::string> complaints = take_validation_messages();
  for (const std::string& complaint : complaints) std::cout << "FAILED closing the device: " << complaint << '\n';
  return complaints.empty();
}

}  // namespace gpuc::test
