#pragma once

#include "matmul/product.hpp"

namespace gpuc::matmul {

/// Most devices flush subnormals to zero. Given a product that one of them finished, this recomputes on the CPU the
/// rows where that could have mattered, and returns how many. Ordinary data has none.
std::size_t redo_underflowed_rows(const Product& product);

}  // namespace gpuc::matmul
