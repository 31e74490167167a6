#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.hpp"

// SPIR-V that other compilers made.

namespace gpuc {

bool looks_like_spirv(ByteView file);

/// Validates a module, and gives it with one entry point, named "main". With no `entry`, that is its only compute
/// shader, or else the one named "main".
std::vector<std::uint32_t> load_spirv(ByteView file, const std::string& entry);

/// One of `names`, by the same rule. Throws, listing them, if it is unclear which.
std::string choose_entry_point(const std::vector<std::string>& names, const std::string& entry);

}  // namespace gpuc
