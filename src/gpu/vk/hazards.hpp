#pragma once

#include <algorithm>

#include "gpu/vk/command.hpp"

namespace gpuc::vk {

/// Decides where barriers go. Every barrier covers all memory and all earlier submissions, so it is enough to count
/// them and to stamp each buffer with the count at which it was last read and written.
class Hazards {
 public:
  bool conflicts(const Command& command) const {
    return std::ranges::any_of(command.ranges, [&](const Range& range) {
      return range.buffer->written_in_epoch == epoch_ || (range.written && range.buffer->read_in_epoch == epoch_);
    });
  }

  void note_barrier() { ++epoch_; }

  void note(const Command& command) const {
    for (const Range& range : command.ranges) {
      (range.written ? range.buffer->written_in_epoch : range.buffer->read_in_epoch) = epoch_;
    }
  }

  /// Commands that were noted never ran, and nor did their barriers, so the stamps prove nothing until the next one.
  void distrust() { distrusted_ = true; }
  bool take_distrust() { return std::exchange(distrusted_, false); }

 private:
  std::uint64_t epoch_ = 1;
  bool distrusted_ = false;
};

}  // namespace gpuc::vk
