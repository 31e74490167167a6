#include "commands/global_options.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc {

DeviceRequest DeviceRequest::parse(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word.empty()) fail_usage("--device needs auto, gpu, vulkan, cpu, an index or part of a name");
  if (word == "auto") return {Kind::Auto};
  if (word == "cpu") return {Kind::Cpu};
  if (word == "vulkan") return {Kind::Vulkan};
  if (word == "gpu") return {Kind::Vulkan, BestHardware{}};
  // No machine has a hundred devices, while many cards go by a number: "4090" is a name.
  if (const auto index = parse_count(word); index && *index < 100) return {Kind::Vulkan, DeviceIndex{*index}};
  return {Kind::Vulkan, DeviceName{std::string(trim(text))}};
}

}  // namespace gpuc
