#pragma once

#include "matmul/runner.hpp"

namespace gpuc::matmul {

/// Multiplies host matrices of the runner's sizes, a block at a time. While the device works on one block, other
/// threads send the next and fetch the last. Returns how many rows the CPU redid; see redo_underflowed_rows.
std::size_t multiply_on_device(Runner& runner, const Product& product);

/// The whole of A and B on the device, with room for C.
DeviceProduct upload_operands(const Context& gpu, const Product& product);

}  // namespace gpuc::matmul
