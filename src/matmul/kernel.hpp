#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/context.hpp"
#include "matmul/product.hpp"
#include "matmul/tiling.hpp"

namespace gpuc::matmul {

/// C = A B on the device. No size is zero.
struct DeviceProduct {
  Tensor a;
  Tensor b;
  Tensor c;
  Dims dims;
  bool shared_a = false;
};

struct KernelRun {
  double device_ms = 0;  ///< Of every pass.
  /// If not empty, why the kernel could not be accurate on this input. C is then untouched.
  std::string declined = {};
  std::size_t moduli = 0;  ///< How many moduli the kernel `modular` used.
};

/// A kernel that is prepared for one device, type and tiling. For one thread at a time.
class Multiplier {
 public:
  virtual ~Multiplier() = default;

  /// Waits for the work. K is cut into slices of `slice_depth`, and C holds a matrix for each.
  virtual KernelRun run(const DeviceProduct& product, std::size_t slice_depth) = 0;

  /// The size of each buffer that run() needs beside the operands.
  virtual std::vector<std::size_t> scratch_bytes(const Dims& /*dims*/) const { return {}; }
};

/// How finely a kernel divides C among threads, which tells how many of them a product keeps busy.
enum class Grain {
  Lanes,    ///< Many threads to an entry.
  Entries,  ///< One thread to an entry.
  Tiles,    ///< A workgroup to a tile.
  Whole,    ///< Tiles, but of one product at a time, with K unsliced.
};

/// A row in the table of kernels.
struct KernelEntry {
  std::string_view name;
  std::string_view summary;
  std::vector<DType> types;  ///< Empty for all.
  Grain grain;
  double slowdown;  ///< About how many times longer than `plain` it takes to submit a large product.
  std::unique_ptr<Multiplier> (*prepare)(const Context&, DType, const Tiling&);
  bool (*pays_off)(const Context&, const Dims&) = nullptr;                 ///< Whether to prefer it to `plain`.
  std::string (*why_not_here)(const DeviceInfo&, DType) = nullptr;         ///< Empty if the device will do.
  std::vector<TileChoice> (*tilings)(const DeviceInfo&, DType) = nullptr;  ///< Those that the device can run.

  bool takes(DType type) const;
  std::string why_not_taken(DType type) const;

  /// What it can run on in place of `type`: f16 for f32, if it takes only that. Otherwise `type` itself.
  DType type_for(DType type) const;

  /// Empty if it can run.
  std::string why_unavailable(const DeviceInfo& device, DType type) const;
};

/// Every kernel, from the simplest to the most optimised, and then those for special shapes. See docs/matmul.md.
std::span<const KernelEntry> kernels();

/// Null if there is none.
const KernelEntry* kernel_named(std::string_view name);

/// Runs wherever the type does, and never declines.
const KernelEntry& plain_kernel();

/// The first in the table that pays off, or else `plain`.
const KernelEntry& default_kernel(const Context& gpu, DType type, const Dims& dims);

/// Empty if the device has arithmetic for the type.
std::string why_type_is_missing(const DeviceInfo& device, DType type);

}  // namespace gpuc::matmul
