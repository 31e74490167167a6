#include "shader/zero_variables.hpp"

#include <map>

#include "shader/spirv_module.hpp"

namespace gpuc {

// A null constant goes after each type of pointer to such a variable, which puts it before every use.
std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> spirv) {
  constexpr std::size_t header_words = 5;
  constexpr std::size_t id_bound = 3;
  constexpr std::uint32_t one_word = 1U << spv::WordCountShift;
  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + header_words);
  std::map<std::uint32_t, std::uint32_t> zero_for_pointer;

  for (auto rest = spirv.subspan(header_words); !rest.empty(); rest = rest.subspan(rest[0] / one_word)) {
    const auto words = rest.first(rest[0] / one_word);
    const auto op = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
    const std::size_t start = result.size();
    result.insert(result.end(), words.begin(), words.end());

    if (op == spv::Op::OpTypePointer) {
      const auto storage = static_cast<spv::StorageClass>(words[2]);
      if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) continue;
      const std::uint32_t zero = zero_for_pointer[words[1]] = result[id_bound]++;
      result.insert(result.end(), {3 * one_word + static_cast<std::uint32_t>(spv::Op::OpConstantNull), words[3], zero});
    } else if (op == spv::Op::OpVariable && words.size() == 4 && zero_for_pointer.contains(words[1])) {
      result[start] += one_word;
      result.push_back(zero_for_pointer[words[1]]);
    }
  }
  return result;
}

}  // namespace gpuc
