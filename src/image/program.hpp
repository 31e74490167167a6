#pragma once

#include <optional>
#include <vector>

#include "formats/image/image.hpp"
#include "image/filter.hpp"
#include "image/step.hpp"

namespace gpuc::image {

/// One kernel. The first reads the source; each later one filters the output of the one before.
struct Pass {
  Size size;
  std::optional<Filter> filter = {};
  std::vector<StepPointer> steps = {};
  bool reads_kept = false;  ///< Its steps also read the output of the pass two before it.
};

/// All that turns one picture's samples into another's. The device and the CPU run the same one.
struct Program {
  PixelLayout input;
  View view;
  std::vector<Pass> passes;
  PixelLayout output;

  /// What each pass must make, for the last to make `tile`.
  std::vector<Rect> rects_for(const Rect& tile) const;

  /// Two programs that do the same, by way of a picture of floats; nothing if there is no place to cut.
  std::optional<std::pair<Program, Program>> cut_in_two() const;
};

}  // namespace gpuc::image
