#pragma once

#include <stop_token>

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// What the products so far took.
struct Tally {
  double device_ms = 0;
  std::size_t blocks = 0;
  std::size_t declined_blocks = 0;  ///< These went to the first kernel of the table instead.
  std::string why_declined;
  std::size_t mended_rows = 0;  ///< See mend_underflow.
};

/// Multiplies host matrices of any size with one kernel, in as many blocks as the device needs.
class DeviceMatmul {
 public:
  /// Throws a device error if the kernel cannot run there.
  DeviceMatmul(Context gpu, const KernelEntry& kernel, std::stop_token stop = {});

  void multiply(const Product& product);

  /// Runs a product that is already on the device, and returns its device time.
  double run(const DeviceProduct& product);

  Dims block_size(const Dims& whole) const;
  const Tally& tally() const { return tally_; }

  /// The kernel that did the work; "a+b" if it was shared.
  std::string kernel_name() const;

 private:
  Context gpu_;
  const KernelEntry& kernel_;
  std::stop_token stop_;
  std::unique_ptr<Multiplier> chosen_;
  std::unique_ptr<Multiplier> fallback_;
  Tally tally_;
};

}  // namespace gpuc::matmul
