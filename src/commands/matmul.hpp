#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/array_writer.hpp"
#include "matmul/kernel.hpp"
#include "runtime/array_input.hpp"

namespace gpuc {

struct MatmulOptions {
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::optional<ArrayFormat> format;
  std::optional<DType> dtype;
  bool transpose_a = false;
  bool transpose_b = false;
  InputOptions reading;
  bool force = false;

  std::optional<std::size_t> n;
  std::optional<std::size_t> m;
  std::optional<std::size_t> k;
  std::optional<std::uint64_t> seed;

  const matmul::KernelEntry* kernel = nullptr;  ///< Null leaves the choice to gpuc.
  bool all_kernels = false;
  bool list_kernels = false;
  bool bench = false;
  bool tune = false;
};

void run_matmul(const MatmulOptions& options, Job& job);

}  // namespace gpuc
