#pragma once

#include "image/moments.hpp"

namespace gpuc::info {

/// Pools the statistics of many files. Pictures and arrays have different scales, so they are never pooled together.
class Totals {
 public:
  struct Pool {
    std::size_t files = 0;
    std::vector<image::Moments> channels = {};
  };

  void add_picture(const std::vector<image::Moments>& channels);
  void add_array(const std::vector<image::Moments>& channels);

  /// That of the pictures, with alpha only if they all have it. If there are none, it is that of the arrays, provided
  /// that they have the same number of channels.
  Pool result() const;

 private:
  Pool pictures_{0, std::vector<image::Moments>(4)};
  bool any_has_colour_ = false;
  bool all_have_alpha_ = true;
  Pool arrays_;
  bool arrays_agree_ = true;
};

}  // namespace gpuc::info
