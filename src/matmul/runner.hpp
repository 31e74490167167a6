#pragma once

#include "matmul/plan.hpp"
#include "matmul/watcher.hpp"

namespace gpuc::matmul {

/// Totals over all the calls of Runner::run.
struct Tally {
  double device_ms = 0;
  std::size_t submissions = 0;
  std::size_t declined = 0;  ///< Submissions that the kernel could not do accurately, and `plain` did instead.
  std::string why_declined;
  std::size_t most_moduli = 0;
};

/// Runs one kernel on blocks that are already on the device, in the slices and bands of its plan.
/// It owns the prepared kernel, and `plain` as a fallback. For one thread at a time.
class Runner {
 public:
  /// For products of `dims`. With no `tiling`, it takes the default. Throws a device error if the kernel cannot run.
  Runner(Context gpu, const KernelEntry& kernel, DType type, const Dims& dims, std::optional<Tiling> tiling = {},
         Watcher watcher = {});

  /// `block` is no larger than the plan's. With `keep`, the product is added to C. Returns the device time.
  double run(const DeviceProduct& block, bool keep = false);

  const Context& gpu() const { return gpu_; }
  const Plan& plan() const { return plan_; }
  const Tally& tally() const { return tally_; }

  /// The kernel that did the work; such as "split+plain" if the fallback did some.
  std::string kernel_name() const;

  /// False only if all the work went to a kernel that declines whatever comes near to underflow.
  bool may_have_flushed() const { return kernel_.grain != Grain::Whole || tally_.declined > 0; }

 private:
  double run_band(const DeviceProduct& band, bool keep);
  double gather(const Tensor& partials, const DeviceProduct& band, std::size_t slices, bool keep) const;

  Context gpu_;
  const KernelEntry& kernel_;
  DType type_;
  Watcher watcher_;
  std::unique_ptr<Multiplier> chosen_;
  std::unique_ptr<Multiplier> fallback_;
  Plan plan_;
  Tally tally_;
};

}  // namespace gpuc::matmul
