#include "shader/zero_variables.hpp"

#include <map>

#include "shader/instructions.hpp"

namespace gpuc {

// A null constant goes after each type of pointer to such a variable, which puts it before every use.
std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> spirv) {
  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  std::map<std::uint32_t, std::uint32_t> zero_for_pointer;

  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    const std::size_t start = result.size();
    result.insert(result.end(), words.begin(), words.end());

    if (op == spv::Op::OpTypePointer) {
      const auto storage = static_cast<spv::StorageClass>(words[2]);
      if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) return;
      const std::uint32_t zero = zero_for_pointer[words[1]] = result[spirv_id_bound]++;
      append_instruction(result, spv::Op::OpConstantNull, {words[3], zero});
    } else if (op == spv::Op::OpVariable && words.size() == 4 && zero_for_pointer.contains(words[1])) {
      result[start] += spirv_word;
      result.push_back(zero_for_pointer[words[1]]);
    }
  });
  return result;
}

}  // namespace gpuc
