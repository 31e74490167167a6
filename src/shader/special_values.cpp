#include "shader/special_values.hpp"

#include <utility>

#include "shader/instructions.hpp"

namespace gpuc {

std::vector<std::uint32_t> preserving_special_values(std::span<const std::uint32_t> spirv,
                                                     const std::set<std::uint32_t>& widths) {
  constexpr auto capability = static_cast<std::uint32_t>(spv::Capability::SignedZeroInfNanPreserve);
  constexpr auto mode = static_cast<std::uint32_t>(spv::ExecutionMode::SignedZeroInfNanPreserve);
  std::set<std::uint32_t> wanted;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::Op::OpTypeFloat && widths.contains(words[2])) wanted.insert(words[2]);
  });

  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  if (!wanted.empty()) append_instruction(result, spv::Op::OpCapability, {capability});
  bool needs_extension = !wanted.empty() && spirv[spirv_version] < spirv_1(4);
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    // The mode is an extension before SPIR-V 1.4.
    if (op != spv::Op::OpCapability && std::exchange(needs_extension, false))
      append_instruction(result, spv::Op::OpExtension, literal_words("SPV_KHR_float_controls"));
    // A kernel may have asked for the mode itself.
    if (op == spv::Op::OpExecutionMode && words[2] == mode && wanted.contains(words[3])) return;
    result.insert(result.end(), words.begin(), words.end());
    if (op != spv::Op::OpEntryPoint) return;
    for (const std::uint32_t width : wanted)
      append_instruction(result, spv::Op::OpExecutionMode, {words[2], mode, width});
  });
  return result;
}

}  // namespace gpuc
