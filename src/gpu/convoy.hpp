#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "gpu/batch.hpp"

namespace gpuc {

/// Lets several threads' batches share the device. A barrier stops the whole device, so batches sent one by one take
/// turns, however little of it each step fills. Those that arrive here while it is busy leave together, interleaved.
class Convoy {
 public:
  /// Returns when the batch has run. It must not depend on another that is still in here.
  void run(Batch batch);

 private:
  struct Trip;

  std::mutex mutex_;
  std::condition_variable lane_freed_;
  std::shared_ptr<Trip> boarding_;
  std::size_t under_way_ = 0;
};

}  // namespace gpuc
