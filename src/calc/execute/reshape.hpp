#pragma once

#include "array/box.hpp"

namespace gpuc::calc {

/// Where a box of a reshaped array lies in the array that it was reshaped from.
struct ReshapedBox {
  ReshapedBox(const Shape& from, const Shape& to, const Box& box);

  Box source;              ///< It holds all those cells, and perhaps others.
  std::size_t offset = 0;  ///< Of the first of them, in a row-major copy of `source`.
  Shape strides;           ///< In that copy, for each axis of the box.
};

}  // namespace gpuc::calc
