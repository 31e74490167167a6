#pragma once

#include <functional>
#include <stop_token>

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// The fastest tiling of one kernel, for square products of one size.
struct Winner {
  const KernelEntry* kernel = nullptr;
  DType type = DType::F32;
  std::size_t side = 0;
  Tiling tiling = {};
  double gflops = 0;  ///< 0 if there was no time to search.
  double default_gflops = 0;
};

/// Times each tiling that the device can run, the commonest cases first, and starts nothing that would pass
/// `budget_ms`. `on_case` is told how many cases there are as each one ends.
std::vector<Winner> tune(const Context& gpu, double budget_ms, const std::stop_token& stop,
                         const std::function<void(std::size_t)>& on_case);

/// The winner for a size near `dims`, provided that the kernel offers that tiling on this device.
std::optional<Tiling> tuned_tiling(std::span<const Winner> winners, const KernelEntry& kernel, DType type,
                                   const Dims& dims, const DeviceInfo& device);

}  // namespace gpuc::matmul
