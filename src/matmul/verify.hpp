#pragma once

#include <cmath>

#include "matmul/product.hpp"

namespace gpuc::matmul {

/// Each entry's error is promised to be within this share of that entry of |A| |B|, wherever plain f32 manages that.
constexpr double entry_tolerance = 1e-5;

/// How finished products compare with float64.
struct Accuracy {
  /// Checks every entry if there are at most `samples`; otherwise that many, the corners among them.
  void check(const Product& product, std::size_t samples);

  /// norm(C - reference) / norm(reference), over the finite entries checked.
  double relative_error() const { return error_squares == 0 ? 0 : std::sqrt(error_squares / reference_squares); }

  std::size_t checked = 0;
  std::size_t out_of_tolerance = 0;
  double worst_entry = 0;  ///< The largest error, as a share of that entry of |A| |B|.
  double error_squares = 0;
  double reference_squares = 0;
};

/// As many entries as can be checked in a fraction of a second.
std::size_t affordable_samples(const Dims& dims);

}  // namespace gpuc::matmul
