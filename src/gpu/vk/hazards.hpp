#pragma once

#include <algorithm>

#include "gpu/vk/command.hpp"

namespace gpuc::vk {

/// Decides where barriers go. Every barrier covers all memory and all earlier submissions, so it is enough to remember
/// which ranges have been read and written since the last. Its Queue's lock guards it.
class Hazards {
 public:
  bool conflicts(const Command& command) const {
    constexpr std::size_t most_remembered = 256;
    if (accesses_.size() > most_remembered) return true;
    const auto is_hazard = [&](const auto& use) {
      const Access later = access_of(use);
      return std::ranges::any_of(accesses_, [&](const Access& earlier) {
        const bool overlaps =
            earlier.resource == later.resource && earlier.begin < later.end && later.begin < earlier.end;
        return overlaps && (earlier.written || later.written);
      });
    };
    return std::ranges::any_of(command.ranges, is_hazard) || std::ranges::any_of(command.images, is_hazard);
  }

  void note_barrier() { accesses_.clear(); }

  void note(const Command& command) {
    for (const Range& range : command.ranges) accesses_.push_back(access_of(range));
    for (const ImageUse& use : command.images) accesses_.push_back(access_of(use));
  }

  /// For a submission that failed. Its barriers never ran, so the record is wrong until the next barrier.
  void force_barrier() { is_barrier_forced_ = true; }
  bool take_forced_barrier() { return std::exchange(is_barrier_forced_, false); }

 private:
  struct Access {
    const Resource* resource;  // Only compared. If it has been freed and its address reused, that costs a barrier.
    std::size_t begin;
    std::size_t end;
    bool written;
  };

  static Access access_of(const Range& range) {
    return {range.buffer.get(), range.offset, range.offset + range.size, range.written};
  }
  static Access access_of(const ImageUse& use) { return {use.image.get(), 0, SIZE_MAX, use.written}; }

  std::vector<Access> accesses_;
  bool is_barrier_forced_ = false;
};

}  // namespace gpuc::vk
