#pragma once

#include <cstdint>
#include <vector>

#include "image/geometry.hpp"

namespace gpuc::image {

/// Makes each pixel a weighted sum of its neighbours along one axis. Resizing and blurring are made of these.
struct Filter {
  /// Neighbours beyond the edge read as the edge.
  struct Taps {
    std::int32_t first;
    std::uint32_t count;
    std::uint32_t weights;  ///< Where they start in Filter::weights.
    bool operator==(const Taps&) const = default;
  };

  /// Four pixels' worth must stay within one shader invocation's max_loop_iterations.
  static constexpr std::size_t max_taps = 12000;

  bool lies_inside(const Taps& of_one) const {
    return of_one.first >= 0 && static_cast<std::size_t>(of_one.first) + of_one.count <= input_length;
  }

  /// The input that a part of the output reads.
  Rect input_for(const Rect& output) const;

  /// The most input, along the axis, that `length` consecutive outputs read.
  std::size_t reach(std::size_t length) const;
  std::size_t most_taps() const;

  bool operator==(const Filter&) const = default;

  Axis axis = X;
  std::size_t input_length = 0;
  std::vector<Taps> taps;  ///< For each output. Neither end ever moves backwards.
  std::vector<float> weights;
};

}  // namespace gpuc::image
