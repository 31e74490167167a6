#pragma once

#include "matmul/kernel.hpp"
#include "runtime/job.hpp"

namespace gpuc {

void list_matmul_kernels(Job& job);

/// Times `chosen`, or the whole ladder, and the CPU, and prints the report.
void bench_matmul(const matmul::Product& product, const matmul::KernelEntry& chosen, bool whole_ladder, Job& job);

}  // namespace gpuc
