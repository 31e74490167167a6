#pragma once

#include "calc/evaluator.hpp"

// A formula's value for each cell, brought to the host.

namespace gpuc::calc {

/// Where a formula is worked out: on a device, or else on the CPU.
using Processor = std::optional<Context>;

/// A chunk of results, as the kernel stores them. None is an overflow.
struct Cells {
  DType dtype;                    ///< stored_dtype() of the result.
  MutableBytes values;            ///< Undefined in a gap.
  std::span<const State> states;  ///< Empty if all are data.

  std::size_t size() const { return values.size() / size_of(dtype); }
  bool has_data(std::size_t i) const { return states.empty() || states[i] != State::Gap; }

  /// Exactly, even for 64-bit integers; NaN in a gap.
  std::vector<long double> numbers() const;
};

DType stored_dtype(Type type);

/// The epilogue that stores them.
Epilogue storing(const Formula& formula);

/// Gets a chunk on any thread, and gives a second step. Those run in order, and the chunk lasts until its own has.
using CellWork = std::function<std::function<void()>(const Cells&)>;

/// Throws if an integer overflows in a cell that has data.
void for_each_chunk(const Processor& processor, const Formula& formula, const Watcher& watcher, const CellWork& work);

/// The values in another type. An integer type rounds to nearest; a value that does not fit throws. It has 0 in a gap.
/// If there is a `valid` byte for each cell, then for integers, NaN and infinity become gaps in it.
Array converted(const Cells& cells, DType dtype, MutableBytes valid);

struct Verification {
  std::size_t checked = 0;
  double max_error = 0;  ///< Relative to the largest value on the way to each result.
  double tolerance = 0;
};

/// Compares a sample of the device's cells with the CPU's.
Verification verify(const Context& gpu, const Formula& formula);

}  // namespace gpuc::calc
