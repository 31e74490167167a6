#include "commands/devices.hpp"

#include "cli/subcommands.hpp"

namespace gpuc {
namespace {

Command declare_devices(Options& add) {
  const auto options = std::make_shared<DevicesOptions>();
  add.flag("--bench", "Measure bandwidth, transfers, latency and peak arithmetic", options->bench);
  return {[options](Job& job) { run_devices(*options, job); }, always_local};
}

}  // namespace

Subcommand devices_subcommand() {
  return {"devices", "List the Vulkan devices and what they can do", "  gpuc devices [--json] [--bench]",
          "  gpuc devices\n"
          "  gpuc devices --bench --device 0\n"
          "  gpuc devices --json | jq -r '.devices[].name'",
          declare_devices};
}

}  // namespace gpuc
