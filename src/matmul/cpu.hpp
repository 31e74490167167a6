#pragma once

#include "matmul/product.hpp"

namespace gpuc::matmul {

/// OpenBLAS picks its code by processor model, and falls back to SSE3 for a model newer than itself. This has it pick
/// by instruction set instead, unless the user chose. It changes the environment, so call it before any thread starts.
void steer_blas();

/// Through CBLAS, on all cores.
void multiply_on_cpu(const Product& product);

}  // namespace gpuc::matmul
