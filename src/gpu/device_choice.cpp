#include "gpu/device_choice.hpp"

#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/input.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

bool matches(const DeviceInfo& device, const DeviceChoice& choice) {
  if (const auto* wanted = std::get_if<DeviceIndex>(&choice)) return device.index == wanted->index;
  if (const auto* wanted = std::get_if<DeviceName>(&choice)) {
    return lower_case(device.name).find(lower_case(wanted->part)) != std::string::npos;
  }
  return std::holds_alternative<BestDevice>(choice) || device.type != DeviceType::Software;
}

bool is_better(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.why_unusable.empty() != b.why_unusable.empty()) return a.why_unusable.empty();
  return a.type != b.type ? a.type < b.type : a.memory > b.memory;
}

[[noreturn]] void fail_no_match(std::span<const DeviceInfo> devices, const DeviceChoice& choice) {
  if (devices.empty()) fail_device("no Vulkan device: {}", missing_hardware_advice());
  if (std::holds_alternative<BestHardware>(choice)) fail_device("no hardware device: {}", missing_hardware_advice());
  std::vector<std::string> names;
  for (const DeviceInfo& device : devices) names.push_back(fmt::format("{} is {}", device.index, device.name));
  if (const auto* wanted = std::get_if<DeviceIndex>(&choice)) {
    fail_device("there is no device {}; {}", wanted->index, join(names, ", "));
  }
  fail_device("no device's name contains '{}'; {}", std::get<DeviceName>(choice).part, join(names, ", "));
}

std::set<std::string> display_controller_vendors() {
  std::set<std::string> vendors;
  std::error_code ignored;
  for (const auto& card : std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored)) {
    try {
      if (!read_text_file(card.path() / "class", {}).starts_with("0x03")) continue;
      vendors.emplace(trim(read_text_file(card.path() / "vendor", {})));
    } catch (const Error&) {
      continue;  // Containers hide parts of /sys.
    }
  }
  return vendors;
}

}  // namespace

DeviceChoice parse_device_choice(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "auto" || word == "vulkan") return BestDevice{};
  if (word == "gpu") return BestHardware{};
  // No machine has a hundred devices, while many cards go by a number: "4090" is a name.
  if (const auto index = parse_count(word); index && *index < 100) return DeviceIndex{*index};
  return DeviceName{std::string(trim(text))};
}

const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, const DeviceChoice& choice) {
  const DeviceInfo* best = nullptr;
  for (const DeviceInfo& device : devices) {
    if (matches(device, choice) && (!best || is_better(device, *best))) best = &device;
  }
  if (!best) fail_no_match(devices, choice);
  if (!best->why_unusable.empty()) fail_device("{}: {}", best->name, best->why_unusable);
  return *best;
}

std::string missing_hardware_advice() {
  if (address_space_limit()) return "a driver may have failed to load, as " + address_space_advice();
  const std::set<std::string> vendors = display_controller_vendors();
  std::error_code ignored;
  if (vendors.contains("0x10de") || std::filesystem::exists("/dev/nvidiactl", ignored)) {
    return "an NVIDIA card is present; install its Vulkan driver, and in a container also libegl1 and libxext6, with "
           "NVIDIA_DRIVER_CAPABILITIES=all";
  }
  if (vendors.contains("0x1002") || vendors.contains("0x8086")) {
    return "an AMD or Intel GPU is present; install mesa-vulkan-drivers, and check that you may open /dev/dri/renderD* "
           "(group render)";
  }
  return "no GPU shows on this machine; one needs its Vulkan driver, and in a container must be passed through "
         "(mesa-vulkan-drivers has AMD's, Intel's and the software driver)";
}

}  // namespace gpuc
