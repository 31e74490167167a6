#pragma once

#include "image/program.hpp"

namespace gpuc::image {

/// A part of a picture, stored densely on the host.
struct Patch {
  MutableBytes bytes;
  Rect rect;

  static Patch of(const Array& pixels) { return {pixels.bytes(), {{}, {pixels.shape()[1], pixels.shape()[0]}}}; }
};

/// A program's passes, as the CPU runs them. It refers to the program. Thread-safe.
class CpuPasses {
 public:
  explicit CpuPasses(const Program& program);

  /// `source` holds all that the tile reads, and `result` has a place for it.
  void render(const Patch& source, const Rect& tile, const Patch& result) const;

 private:
  const Program& program_;
  /// The first steps, for as long as they treat each channel alone, are worked out once for each stored value.
  std::size_t tabulated_steps_ = 0;
  std::vector<Rgba<float>> table_;
  /// If those are all that there is to do: a pixel of the result for each stored value.
  std::optional<Array> result_table_;
};

/// Works out a tile in float64, and gives how far `result` is from that at most: in levels, or for floats relative to
/// the larger of the value and 1.
double largest_error(const Program& program, const Patch& source, const Rect& tile, const Patch& result);

}  // namespace gpuc::image
