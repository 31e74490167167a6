#include "shader/spirv_file.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "shader/spirv_module.hpp"
#include "shader/spirv_passes.hpp"

namespace gpuc {
namespace {

std::vector<std::uint32_t> words_of_file(ByteView file) {
  if (!looks_like_spirv(file)) fail("not SPIR-V; if it is assembly, run spirv-as on it");
  if (file.size() > max_spirv_bytes) fail("SPIR-V may have at most {}", format_size(max_spirv_bytes));
  if (file.size() % 4 != 0 || file.size() < 4 * spirv_header_words) fail("the SPIR-V is cut short");
  std::vector<std::uint32_t> words(file.size() / 4);
  std::memcpy(words.data(), file.data(), file.size());
  if (words[spirv_version] == spirv_1(6)) fail("it is SPIR-V 1.6, and gpuc takes up to 1.5; compile it for Vulkan 1.2");
  return words;
}

// The validator lets these pass, and reflection could not describe them.
void refuse_unsupported(spv::Op op, std::span<const std::uint32_t> words) {
  if (op == spv::Op::OpDecorationGroup) fail("it has decoration groups; run spirv-opt --flatten-decorations on it");
  if (op == spv::Op::OpTypeForwardPointer) fail("it has pointers in buffers, which could reach outside them");
  if (op == spv::Op::OpTypeStruct && words.size() == 2) fail("it has an empty structure");
}

// Code that walks a type recurses as deep as the type is.
void limit_type_depth(std::span<const std::uint32_t> spirv) {
  std::map<std::uint32_t, std::size_t> depths;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op != spv::Op::OpTypeArray && op != spv::Op::OpTypeRuntimeArray && op != spv::Op::OpTypeStruct) return;
    std::size_t deepest = 0;
    for (const std::uint32_t part : words.subspan(2)) deepest = std::max(deepest, depths[part]);
    depths[words[1]] = deepest + 1;
    if (deepest >= max_type_depth) fail("its types are nested more than {} deep", max_type_depth);
  });
}

}  // namespace

bool looks_like_spirv(ByteView file) { return starts_with(file, text_of(bytes_of_value(spv::MagicNumber))); }

std::string choose_entry_point(const std::vector<std::string>& names, const std::string& entry) {
  if (names.empty()) fail("it has no compute shader");
  if (entry.empty() && names.size() == 1) return names[0];
  std::string wanted = entry.empty() ? "main" : entry;
  if (std::ranges::count(names, wanted) > 0) return wanted;
  if (entry.empty()) fail("it has several entry points; choose one with --entry: {}", join(names, ", "));
  fail("it has no entry point '{}'; it has {}", entry, join(names, ", "));
}

std::vector<std::uint32_t> load_spirv(ByteView file, const std::string& entry) {
  const std::vector<std::uint32_t> spirv = words_of_file(file);
  validate_spirv(spirv);
  limit_type_depth(spirv);

  std::vector<std::string> names;
  std::size_t entry_points = 0;
  const auto is_compute_shader = [](spv::Op op, std::span<const std::uint32_t> words) {
    return op == spv::Op::OpEntryPoint && words[1] == word_of(spv::ExecutionModel::GLCompute);
  };
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    refuse_unsupported(op, words);
    if (op == spv::Op::OpEntryPoint) ++entry_points;
    if (is_compute_shader(op, words)) names.push_back(literal_string(words.subspan(3)));
  });
  const std::string chosen = choose_entry_point(names, entry);

  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  std::uint32_t function = 0;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (is_compute_shader(op, words) && literal_string(words.subspan(3)) == chosen && function == 0) {
      function = words[2];
      const std::span variables = words.subspan(3 + literal_words(chosen).size());
      std::vector<std::uint32_t> operands = literal_words("main");
      operands.insert(operands.begin(), {words[1], function});
      operands.insert(operands.end(), variables.begin(), variables.end());
      append_instruction(result, op, operands);
    }
    const bool is_mode = op == spv::Op::OpExecutionMode || op == spv::Op::OpExecutionModeId;
    if (op == spv::Op::OpEntryPoint || (is_mode && words[1] != function)) return;
    result.insert(result.end(), words.begin(), words.end());
    // Reflection binds all that GLSL declares, which is wrong once several shaders have been linked together.
    if (op == spv::Op::OpSource && words[1] == word_of(spv::SourceLanguage::GLSL) && entry_points > 1)
      result[result.size() - words.size() + 1] = word_of(spv::SourceLanguage::Unknown);
  });
  return with_whole_texels(result);
}

}  // namespace gpuc
