#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

struct Contender {
  const KernelEntry* kernel;
  DType type;  ///< If it is not the product's, the operands are rounded to it first.
  std::optional<Tiling> tiling = {};
};

struct Measurement {
  std::string kernel;
  DType type = DType::F32;
  double median_ms = 0;  ///< Every device pass.
  double total_ms = 0;   ///< With the transfers.
  double rel_error = 0;  ///< Against the product as given, so any rounding of the operands counts.
  std::size_t repeats = 0;
  Dims timed;  ///< Smaller than the product if that would have taken too long; the times are then scaled up from it.
};

/// Checks each contender, and then the CPU, against float64 and times it, all in about `budget_ms`. Throws if one is
/// wrong. `product` is not a batch, and its C is scratch space.
std::vector<Measurement> bench(const Context& gpu, const std::vector<Contender>& contenders, const Product& product,
                               double budget_ms, const std::stop_token& stop, const std::function<void()>& on_result);

}  // namespace gpuc::matmul
