#pragma once

#include "matmul/product.hpp"

namespace gpuc::matmul {

/// Throws if a finished integer product wrapped around, so that C is not the true answer. Sums that only pass through
/// overflow on their way to an entry that fits do no harm.
void require_no_overflow(const Product& product);

}  // namespace gpuc::matmul
