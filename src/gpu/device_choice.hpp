#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <variant>

#include "gpu/device_info.hpp"

namespace gpuc {

struct BestDevice {};    ///< Software included.
struct BestHardware {};  ///< Never software.
struct DeviceIndex {
  std::size_t index;
};
struct DeviceName {
  std::string part;  ///< Matched without regard to case; the best match wins.
};

using DeviceChoice = std::variant<BestDevice, BestHardware, DeviceIndex, DeviceName>;

/// "auto" or "vulkan", "gpu", an index, or part of a name.
DeviceChoice parse_device_choice(std::string_view text);

/// Ranks by type, then by memory. Throws a device error that says what there is instead.
const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, const DeviceChoice& choice);

/// What most likely keeps this machine's GPU from showing, judging by the cards on its bus.
std::string missing_hardware_advice();

}  // namespace gpuc
