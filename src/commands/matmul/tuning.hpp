#pragma once

#include "matmul/kernel.hpp"
#include "runtime/job.hpp"

namespace gpuc {

/// Searches, stores the winners for this device and driver, and prints them.
void tune_matmul(Job& job);

/// What a search stored for such a product, if anything. A file that cannot be used gets a notice.
std::optional<matmul::Tiling> stored_tiling(const matmul::KernelEntry& kernel, DType type, const matmul::Dims& dims,
                                            Job& job);

}  // namespace gpuc
