#pragma once

#include <optional>
#include <vector>

#include "image/analysis.hpp"
#include "image/filter.hpp"
#include "image/gather.hpp"
#include "io/codecs/image.hpp"

namespace gpuc::image {

/// A node of the graph, and one kernel. The first reads the source; each later one has a filter or a gather, which
/// reads the output of the one before.
struct Pass {
  Size size;
  std::optional<Filter> filter = {};
  std::vector<StepPointer> steps = {};  ///< The per-pixel operations that are fused into it.
  /// An earlier pass whose output its steps read too. The filters in between must reach each pixel's own place.
  std::optional<std::size_t> second_input = {};
  GatherPointer gather = {};

  bool reads_source() const { return !filter && !gather; }
  /// The most pixels that it reads for one.
  std::size_t taps() const {
    if (filter) return filter->most_taps();
    return gather ? gather->footprint().taps : 1;
  }
  /// The most input that any tile of that size reads.
  Size reach(Size tile) const;
};

/// A step that still waits for the picture's statistics; see adaptation.hpp.
struct AdaptiveStep {
  StepPointer placeholder;  ///< It is among a pass's steps, and changes nothing.
  Analysis analysis;
  Affine to_source;  ///< From a place in that pass.
};

/// All that turns one picture's samples into another's. The device and the CPU run the same one.
/// Copies share their steps, which never change, so any number of threads may render it.
struct Program {
  PixelLayout input;
  View view;
  std::vector<Pass> passes;
  PixelLayout output;
  std::vector<AdaptiveStep> adaptive = {};  ///< In order. It is ready to render once there are none.
  bool has_adapted = false;  ///< Its source has been sampled for such steps, and so has been decoded whole.

  /// What each pass must make, for the last to make `tile`.
  std::vector<Rect> rects_for(const Rect& tile) const;

  /// Whether each row that the pass makes is done with before the next is wanted.
  bool is_read_row_by_row(std::size_t pass) const;

  /// Two programs that do the same, by way of a picture of floats; nothing if there is no place to cut.
  std::optional<std::pair<Program, Program>> cut_in_two() const;
};

}  // namespace gpuc::image
