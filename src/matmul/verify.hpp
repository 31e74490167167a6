#pragma once

#include <cmath>

#include "matmul/product.hpp"

namespace gpuc::matmul {

/// Each entry's error is promised to be within this share of that entry of |A| |B|, wherever a plain sum in C's type
/// manages that. It is 0 for integers.
double entry_tolerance(DType type, std::size_t k);

/// How finished products compare with a sum in higher precision.
struct Accuracy {
  /// Checks every entry if there are at most `samples`; otherwise that many, the corners among them.
  void check(const Product& product, std::size_t samples);

  /// norm(C - reference) / norm(reference), over the finite entries checked.
  double relative_error() const {
    return error_squares == 0 ? 0 : static_cast<double>(std::sqrt(error_squares / reference_squares));
  }

  std::size_t checked = 0;
  std::size_t out_of_tolerance = 0;
  double worst_entry = 0;  ///< The largest error, as a share of that entry of |A| |B|.
  long double error_squares = 0;
  long double reference_squares = 0;
};

/// As many entries as can be checked in a fraction of a second.
std::size_t affordable_samples(const Dims& dims);

/// Checks that many, and throws in the kernel's name if one is out of tolerance.
Accuracy require_accuracy(std::string_view kernel, const Product& product);

}  // namespace gpuc::matmul
