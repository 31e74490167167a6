#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gpu/context.hpp"
#include "matmul/product.hpp"

namespace gpuc::matmul {

/// C = A B, or C += A B, on the device. No size is zero, and the work suits one submission (see plan_blocks).
struct DeviceProduct {
  Tensor a;
  Tensor b;
  Tensor c;
  Dims dims;
  bool accumulate = false;
};

struct KernelRun {
  double device_ms = 0;  ///< Of every pass.
  std::string declined =
      {};  ///< If not empty, why the kernel could not be accurate on this input. C is then untouched.
};

/// A kernel made ready for one device.
class Multiplier {
 public:
  virtual ~Multiplier() = default;

  /// Returns when the work is done.
  virtual KernelRun run(const DeviceProduct& product) = 0;

  /// The size of each buffer that run() needs beside the operands.
  virtual std::vector<std::size_t> scratch_bytes(const Dims& /*dims*/) const { return {}; }
};

/// A row in the table of kernels.
struct KernelEntry {
  std::string_view name;
  std::string_view summary;
  std::string (*why_unavailable)(const DeviceInfo&);  ///< Empty if it can run.
  bool (*pays_off)(const DeviceInfo&, const Dims&);   ///< Whether to prefer it to the rows above it.
  std::unique_ptr<Multiplier> (*prepare)(const Context&);
};

/// The first runs anywhere and never declines.
std::span<const KernelEntry> kernels();

const KernelEntry& default_kernel(const DeviceInfo& device, const Dims& dims);

}  // namespace gpuc::matmul
