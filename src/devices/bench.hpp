#pragma once

#include <optional>

#include "gpu/context.hpp"

namespace gpuc::devices {

/// A device's ceilings. Gigabytes are 10^9 bytes.
struct Rates {
  double copy_gbps = 0;  ///< Within device memory, counting bytes read and bytes written.
  double upload_gbps = 0;
  double download_gbps = 0;
  double dispatch_ms = 0;  ///< To submit an empty kernel and wait for it, on the host's clock.
  double f32_gflops = 0;
  std::optional<double> f16_gflops;
  std::optional<double> f64_gflops;
  std::optional<double> tensor_f16_gflops;
};

/// Takes up to ten seconds.
Rates measure(const Context& gpu);

}  // namespace gpuc::devices
