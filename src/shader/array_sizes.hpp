#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace gpuc {

/// In bytes, without padding.
struct VariableSizes {
  std::size_t shared = 0;         ///< Of all shared variables.
  std::size_t largest_local = 0;  ///< Of one variable that each invocation has for itself.
};

/// The sizes once the module is specialised. `constants` maps the id of a specialisation constant to its value.
/// Throws if they leave any array with no elements, which may crash a driver.
VariableSizes variable_sizes_of(std::span<const std::uint32_t> spirv,
                                const std::map<std::uint32_t, std::uint32_t>& constants);

}  // namespace gpuc
