#pragma once

#include <functional>
#include <stop_token>

#include "base/cancellation.hpp"

namespace gpuc::matmul {

/// Progress reports and cancellation for a long product.
struct Watcher {
  std::stop_token stop = {};
  std::function<void(double flops)> on_work = {};

  void finished(double flops) const {
    if (on_work) on_work(flops);
    throw_if_cancelled(stop);
  }
};

}  // namespace gpuc::matmul
