#include "runtime/global_options.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc {

DeviceRequest DeviceRequest::parse(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word.empty()) fail_usage("--device needs auto, gpu, vulkan, cpu, an index or part of a name");
  if (word == "auto") return {Kind::Auto};
  if (word == "cpu") return {Kind::Cpu};
  return {Kind::Vulkan, parse_device_choice(text), std::string(text)};
}

}  // namespace gpuc
