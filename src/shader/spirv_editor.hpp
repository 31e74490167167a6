#pragma once

#include "shader/spirv_module.hpp"

namespace gpuc {

/// Helps a pass to add to a valid module. It splits the module into sections, and finish() joins them again.
/// The words that it was made from must outlive it. For one thread at a time.
class SpirvEditor {
 public:
  using Words = std::vector<std::uint32_t>;

  explicit SpirvEditor(std::span<const std::uint32_t> spirv);

  std::uint32_t new_id() { return preamble[spirv_id_bound]++; }

  /// These give an id, and add a declaration if need be.
  std::uint32_t uint_type() { return scalar_type(spv::Op::OpTypeInt, {32, 0}); }
  std::uint32_t bool_type() { return scalar_type(spv::Op::OpTypeBool, {}); }
  std::uint32_t constant(std::uint32_t value);
  std::uint32_t add_type(spv::Op op, Words operands);

  /// Adds to `code` an instruction that has a result, and gives its id.
  std::uint32_t compute(spv::Op op, std::uint32_t type, Words operands);

  Words finish() const;

  const SpirvModule original;
  Words preamble;      ///< From the header to the last decoration.
  Words declarations;  ///< Types, constants and global variables.
  Words code;          ///< Empty at first. The caller copies or rewrites original_code into it.
  std::span<const std::uint32_t> original_code;

 private:
  std::uint32_t scalar_type(spv::Op op, const Words& operands);

  std::map<spv::Op, std::uint32_t> scalar_types_;
  std::map<std::uint32_t, std::uint32_t> constants_;
};

}  // namespace gpuc
