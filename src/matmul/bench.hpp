#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

struct Measurement {
  std::string kernel;
  double median_ms = 0;  ///< Every device pass.
  double total_ms = 0;   ///< With the transfers.
  double rel_error = 0;
  std::size_t repeats = 0;
  Dims timed;  ///< Smaller than the product if that would have taken too long; the times are then scaled up from it.
};

/// Checks each kernel, and then the CPU, against float64 and times it, all in about `budget_ms`. Throws if one is
/// wrong. `product.c` is scratch space.
std::vector<Measurement> bench(const Context& gpu, const std::vector<const KernelEntry*>& chosen,
                               const Product& product, double budget_ms, const std::stop_token& stop);

}  // namespace gpuc::matmul
