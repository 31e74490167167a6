#pragma once

#include "image/renderer.hpp"

namespace gpuc::image {

/// The CPU path: each thread takes tiles through all the passes.
class CpuRenderer final : public Renderer {
 public:
  explicit CpuRenderer(std::size_t threads) : threads_(threads) {}

 private:
  Workload limits(const Program& program) const override;
  Array render_tiles(const Program& program, const Array& source, const std::vector<Rect>& tiles,
                     const std::stop_token& stop) const override;

  std::size_t threads_;
};

/// How a result compares with the same program in float64.
struct Verification {
  std::size_t pixels = 0;
  double max_error = 0;  ///< In levels; for floats, relative to the larger of the value and 1.
  double tolerance = 0;
};

/// Checks a small picture whole, and patches spread over a large one.
Verification verify(const Program& program, const Array& source, const Array& result, std::size_t threads);

}  // namespace gpuc::image
