#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

namespace gpuc::imgproc {

/// The share of a batch that a picture takes, by whichever of its costs comes nearest to a batch's limit.
using Share = std::size_t;
constexpr Share whole_batch = 1 << 16;

inline Share share_for(double fraction) { return static_cast<Share>(std::min(fraction, 1.0) * whole_batch); }

/// Counts what is in the pipeline, which bounds its memory. Thread-safe.
struct Occupancy {
  std::atomic<std::size_t> pictures = 0;
  std::atomic<Share> share = 0;
};

/// One picture's part of that, until this is destroyed.
class Reservation {
 public:
  Reservation() = default;
  Reservation(std::shared_ptr<Occupancy> occupancy, Share share) : occupancy_(std::move(occupancy)), share_(share) {
    ++occupancy_->pictures;
    occupancy_->share += share;
  }
  Reservation(Reservation&& other) noexcept = default;
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(occupancy_, other.occupancy_);
    std::swap(share_, other.share_);
    return *this;
  }
  ~Reservation() {
    if (!occupancy_) return;
    occupancy_->share -= share_;
    --occupancy_->pictures;
  }

  void change_to(Share share) {
    occupancy_->share += share;
    occupancy_->share -= std::exchange(share_, share);
  }

 private:
  std::shared_ptr<Occupancy> occupancy_;
  Share share_ = 0;
};

}  // namespace gpuc::imgproc
