#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "base/profiler.hpp"
#include "gpu/device_choice.hpp"

namespace gpuc {

/// Receives each message of the validation layer, on any thread, until the device is closed. It must not throw.
using ValidationSink = std::function<void(std::string_view)>;

struct ContextOptions {
  DeviceChoice device = BestDevice{};
  std::filesystem::path cache_folder = {};     ///< For SPIR-V and pipelines. Empty keeps nothing on disk.
  std::optional<std::size_t> max_memory = {};  ///< A cap on device memory, in bytes.
  std::shared_ptr<Profiler> profiler = {};     ///< Told of every compilation, transfer and kernel.
  ValidationSink validation = {};              ///< Turns on the validation layer, with its synchronisation checks.
  /// Many jobs use it at once, so one that finds the memory all taken waits a while for the others to give some back.
  bool shared = false;
  /// Opens a queue for copies too, if the device has one. That adds to the time it takes to open.
  bool transfer_queue = false;

  /// Treats the device as the least that Vulkan allows: the smallest limits, and no timestamps or 64-bit types.
  /// Work that runs under these limits runs on any device.
  bool minimal_device = false;
};

}  // namespace gpuc
