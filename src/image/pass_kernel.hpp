#pragma once

#include "base/hash.hpp"
#include "gpu/context.hpp"
#include "image/program.hpp"

// One pass of a program as a kernel, with its steps fused. Sizes and parameters are data, so pictures share kernels.

namespace gpuc::image {

KernelRequest pass_kernel(const Program& program, std::size_t pass);

/// The same for passes that pass_kernel() would give the same kernel, and far cheaper to find.
Digest kernel_key(const Program& program, std::size_t pass);

/// The workgroups across and down that the kernel takes for a tile of that size.
Size workgroups_for(const Program& program, std::size_t pass, const Size& tile);

}  // namespace gpuc::image
