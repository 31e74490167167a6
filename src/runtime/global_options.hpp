#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/device_choice.hpp"
#include "term/log.hpp"

namespace gpuc {

/// What --device asked for.
struct DeviceRequest {
  enum class Kind { Auto, Vulkan, Cpu };

  Kind kind = Kind::Auto;
  DeviceChoice choice = BestDevice{};
  std::string text = "auto";

  static DeviceRequest parse(std::string_view text);
};

/// The options that every command takes; see gpuc(1).
struct GlobalOptions {
  DeviceRequest device;
  std::optional<std::size_t> max_memory;
  bool verify = false;
  bool no_server = false;
  bool json = false;
  bool profile = false;
  std::optional<std::string> trace_file;  ///< Where the profile goes, if not to stderr.
  Verbosity verbosity = Verbosity::Normal;
};

}  // namespace gpuc
