#pragma once

#include "calc/execute/evaluator.hpp"

// A formula's value for each cell, brought to the host.

namespace gpuc::calc {

/// A run of results on the host, as a kernel stores them. None is an overflow.
class Cells {
 public:
  /// Throws if an integer has overflowed. `first` is the place of the run in the result, in row-major order.
  explicit Cells(Block block, std::size_t first = 0);

  /// stored_dtype() of the result.
  DType dtype() const { return block_.values.dtype(); }
  /// Undefined in a gap.
  MutableBytes values() const { return block_.values.bytes(); }
  /// Empty if all are data.
  std::span<const State> states() const { return states_; }

  std::size_t first() const { return first_; }
  std::size_t size() const { return element_count(block_.values.shape()); }
  bool has_data(std::size_t i) const { return states_.empty() || states_[i] != State::Gap; }

  /// Exactly, even for 64-bit integers; NaN in a gap.
  std::vector<long double> numbers() const;

 private:
  Block block_;
  std::span<const State> states_;
  std::size_t first_;
};

/// The whole result in runs of cells, for work that stores them or else runs this epilogue on them.
Splitting runs_of_result(const Plan& plan, const Epilogue* epilogue = nullptr);

/// Gets a run on any thread, and gives a second step. Those run in order.
using CellWork = std::function<std::function<void()>(const Cells&)>;

void for_each_chunk(const Processor& processor, const Formula& formula, const Watcher& watcher, const CellWork& work);

/// Gives `take` the epilogue's result for each run of cells, in order.
void for_each_chunk(const Context& gpu, const Formula& formula, const Epilogue& epilogue, const Watcher& watcher,
                    const std::function<void(ByteView)>& take);

/// For a result that has no states: leaves its cells in `results`.
void store_into(const Context& gpu, const Formula& formula, const Tensor& results, const Watcher& watcher);

/// The values in another type. An integer type rounds to nearest; a value that does not fit throws. It has 0 in a gap.
/// If there is a `valid` byte for each cell, then for integers, NaN and infinity become gaps in it.
Array converted(const Cells& cells, DType dtype, MutableBytes valid);

struct Speed {
  std::size_t cells;  ///< Of the result.
  std::size_t bytes;  ///< Of the inputs that those need, and of what is stored for them.
  double ms;
};

/// The device time of the kernels, over as many cells as fit on the device at once.
Speed measure(const Context& gpu, const Formula& formula, const Epilogue* epilogue);

}  // namespace gpuc::calc
