#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace gpuc {

/// The least shared memory that a shader needs, with its specialisation constants set so, by id. Throws if that leaves
/// any array with no elements, which may crash a driver.
std::size_t shared_bytes_of(std::span<const std::uint32_t> spirv,
                            const std::map<std::uint32_t, std::uint32_t>& constants);

}  // namespace gpuc
