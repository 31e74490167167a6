#pragma once

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

std::unique_ptr<Multiplier> prepare_plain(const Context& gpu);

}  // namespace gpuc::matmul
