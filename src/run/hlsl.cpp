#include "run/hlsl.hpp"

#include "base/text.hpp"
#include "shader/glsl.hpp"
#include "shader/spirv_module.hpp"

namespace gpuc::kernel {
namespace {

constexpr std::string_view raw_buffer_type = "ByteAddressBuffer";

// glslang's SPIR-V does not tell one from a StructuredBuffer<uint>, so this looks at the source.
bool is_declared_raw(const Pass& pass, const std::string& name) {
  if (pass.source.language != ShaderSource::Language::Hlsl) return false;
  const std::string text = preprocess_glsl(pass.source, pass.options.defines);
  for (const std::string_view statement : split(text, ';')) {
    const std::size_t at = statement.rfind(raw_buffer_type);
    if (at == std::string_view::npos) continue;
    for (const std::string_view declarator : split(statement.substr(at + raw_buffer_type.size()), ',')) {
      if (trim(declarator.substr(0, declarator.find(':'))) == name) return true;
    }
  }
  return false;
}

const SpirvModule::Declaration& block_of(const SpirvModule& module, const BufferBinding& buffer) {
  return module[module[module[buffer.variables.at(0)].type].operands[1]];
}

}  // namespace

bool is_raw_buffer(const Pass& pass, const BufferBinding& buffer) {
  if (buffer.members.back().scalar != DType::U32) return false;
  // DXC names the block after its type.
  const SpirvModule module(pass.shader->spirv.words);
  return block_of(module, buffer).name.ends_with(raw_buffer_type) || is_declared_raw(pass, buffer.name);
}

bool may_read(const Pass& pass, const BufferBinding& buffer, const BlockMember& member) {
  const std::span<const std::uint32_t> spirv = pass.shader->spirv.words;
  const SpirvModule module(spirv);
  if (module.language != spv::SourceLanguage::HLSL) return true;
  const auto& fields = block_of(module, buffer).members;
  const auto field = std::ranges::find_if(fields, [&](const auto& one) { return one.second.name == member.name; });
  if (field == fields.end()) return true;

  const std::set<std::uint32_t> used = ids_used_by_entry_point(spirv);
  bool is_in_used_function = false;
  bool is_read = false;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::Op::OpFunction) is_in_used_function = used.contains(words[2]);
    if (!is_in_used_function || std::ranges::count(words, buffer.variables[0]) == 0) return;
    // Any other use may be of the whole block.
    const bool picks_member = op == spv::Op::OpAccessChain && words.size() > 4 && words[3] == buffer.variables[0] &&
                              module[words[4]].op == spv::Op::OpConstant;
    is_read |= !picks_member || module[words[4]].operands[0] == field->first;
  });
  return is_read;
}

}  // namespace gpuc::kernel
