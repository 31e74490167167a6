#pragma once

#include "shader/reflection.hpp"
#include "shader/spirv_module.hpp"

namespace gpuc {

/// The image or sampler that the variable `id` is. Throws for a kind that gpuc cannot bind.
ImageBinding reflect_image(const SpirvModule& module, std::uint32_t id);

}  // namespace gpuc
