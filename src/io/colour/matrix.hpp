#pragma once

#include <array>
#include <cstddef>

// The 3x3 arithmetic of colour spaces.

namespace gpuc {

using Triple = std::array<double, 3>;
using Matrix3 = std::array<Triple, 3>;  ///< By rows.

constexpr Matrix3 diagonal(const Triple& d) { return {{{d[0], 0, 0}, {0, d[1], 0}, {0, 0, d[2]}}}; }

constexpr Triple product_of(const Matrix3& m, const Triple& v) {
  Triple result{};
  for (std::size_t row = 0; row < 3; ++row) result[row] = m[row][0] * v[0] + m[row][1] * v[1] + m[row][2] * v[2];
  return result;
}

constexpr Matrix3 product_of(const Matrix3& a, const Matrix3& b) {
  Matrix3 result{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      result[row][column] = a[row][0] * b[0][column] + a[row][1] * b[1][column] + a[row][2] * b[2][column];
    }
  }
  return result;
}

constexpr Matrix3 inverse_of(const Matrix3& matrix) {
  const auto at = [&](std::size_t row, std::size_t column) { return matrix.at(row % 3).at(column % 3); };
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    return at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
  };
  const double determinant = at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
  Matrix3 inverse{};
  for (std::size_t i = 0; i < 9; ++i) inverse.at(i / 3).at(i % 3) = cofactor(i % 3, i / 3) / determinant;
  return inverse;
}

}  // namespace gpuc
