#include "gpu/kernel.hpp"

#include "gpu/vk/pipeline.hpp"

namespace gpuc {

const std::string& Kernel::name() const { return pipeline_->source.name; }

const Reflection& Kernel::reflection() const { return pipeline_->shader->reflection; }

std::array<std::uint32_t, 3> Kernel::workgroup_size() const { return pipeline_->workgroup_size; }

}  // namespace gpuc
