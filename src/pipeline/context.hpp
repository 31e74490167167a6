#pragma once

#include "pipeline/device_plan.hpp"
#include "pipeline/work.hpp"

namespace gpuc::imgproc {

/// What the stages share. All of it is constant or thread-safe.
struct StageContext {
  const ImgprocOptions& options;
  Job& job;
  const Destinations& destinations;
  const std::set<std::string>& inputs_at_risk;
  Sink* sink;  ///< Null for an inspection.
  DevicePlan& device;
  bool is_batch;
  std::size_t threads;
  std::size_t threads_per_picture;
  std::stop_token stop;          ///< For the user's interruption, or another thread's failure.
  bool keeps_results_on_device;  ///< Where it can, for an inspection that goes on there.

  /// If so, every frame is decoded, and the results are wanted as pixels.
  bool inspects() const { return !sink; }
};

}  // namespace gpuc::imgproc
