#pragma once

#include "commands/matmul/problem.hpp"

namespace gpuc {

/// What did the work.
struct MatmulResult {
  std::string kernel;
  std::string device;
  std::optional<Tensor> result = {};  ///< If it is still on the device.
};

const matmul::KernelEntry& choose_kernel(const MatmulProblem& problem, const MatmulOptions& options, Job& job);

/// Fills `problem.c`, on the device or the CPU, unless the result stays on the device.
MatmulResult multiply(MatmulProblem& problem, const MatmulOptions& options, Job& job);

/// Starts to open the device, if the product is to run there, so that other work can go on meanwhile.
void place_product(const MatmulProblem& problem, const MatmulOptions& options, Job& job);

}  // namespace gpuc
