#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "shader/instructions.hpp"

namespace gpuc {

/// The declarations of a SPIR-V module, indexed by id. Function bodies are left out.
struct SpirvModule {
  /// The name and decorations of an id, or of one member of a structure.
  struct Annotations {
    std::string name;
    std::map<spv::Decoration, std::uint32_t> decorations;

    bool has(spv::Decoration decoration) const { return decorations.contains(decoration); }
    std::optional<std::uint32_t> get(spv::Decoration decoration) const;
  };

  struct Declaration : Annotations {
    spv::Op op = spv::Op::OpNop;
    std::uint32_t type = 0;
    std::vector<std::uint32_t> operands;  ///< Those after the result id.
    std::map<std::uint32_t, Annotations> members;
  };

  explicit SpirvModule(std::span<const std::uint32_t> words);
  const Declaration& operator[](std::uint32_t id) const { return declarations.at(id); }

  std::map<std::uint32_t, Declaration> declarations;
  std::vector<std::uint32_t> local_size;
  spv::SourceLanguage language = spv::SourceLanguage::Unknown;
};

/// The ids that the entry point of a valid module refers to, itself or through the functions that it calls.
std::set<std::uint32_t> ids_used_by_entry_point(std::span<const std::uint32_t> spirv);

/// Throws, with the validator's first complaint, unless it is valid for Vulkan 1.2.
void validate_spirv(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
