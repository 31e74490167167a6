#pragma once

#include "matmul/product.hpp"
#include "matmul/watcher.hpp"

namespace gpuc::matmul {

/// OpenBLAS picks its code by processor model, and falls back to SSE3 for a model newer than itself. This has it pick
/// by instruction set instead, unless the user chose. It changes the environment, so call it before any thread starts.
void steer_blas();

/// On all cores; floats go through CBLAS.
void multiply_on_cpu(const Product& product, const Watcher& watcher = {});

}  // namespace gpuc::matmul
