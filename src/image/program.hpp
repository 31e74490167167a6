#pragma once

#include <optional>
#include <vector>

#include "image/filter.hpp"
#include "image/step.hpp"
#include "io/codecs/image.hpp"

namespace gpuc::image {

/// A node of the graph, and one kernel. The first reads the source; each later one filters the output of the one
/// before.
struct Pass {
  Size size;
  std::optional<Filter> filter = {};
  std::vector<StepPointer> steps = {};  ///< The per-pixel operations that are fused into it.
  /// An earlier pass whose output its steps read too. The filters in between must reach each pixel's own place.
  std::optional<std::size_t> second_input = {};
};

/// All that turns one picture's samples into another's. The device and the CPU run the same one.
struct Program {
  PixelLayout input;
  View view;
  std::vector<Pass> passes;
  PixelLayout output;

  /// What each pass must make, for the last to make `tile`.
  std::vector<Rect> rects_for(const Rect& tile) const;

  /// Whether each row that the pass makes is done with before the next is wanted.
  bool is_read_row_by_row(std::size_t pass) const;

  /// Two programs that do the same, by way of a picture of floats; nothing if there is no place to cut.
  std::optional<std::pair<Program, Program>> cut_in_two() const;
};

}  // namespace gpuc::image
