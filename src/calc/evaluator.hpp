#pragma once

#include <functional>
#include <stop_token>

#include "calc/formula.hpp"
#include "gpu/context.hpp"

namespace gpuc::calc {

/// What becomes of the values; see shaders/calc/main.glsl.
struct Epilogue {
  std::vector<Define> defines;
  Bytes settings;
  std::function<std::size_t(std::size_t cells)> result_bytes;
  std::size_t group_cells = 512;
  bool starts_from_zeros = false;
};

/// f64 if the device has it: the type of sums, ranges and bins.
DType wide_type(const Context& gpu);

/// As the shader's `wide`.
Bytes packed(std::span<const double> numbers, DType type);

struct Watcher {
  std::stop_token stop = {};
  std::function<void(std::size_t cells)> on_work = {};
  Profiler* profiler = nullptr;
};

/// A formula as one kernel, which goes over the cells in chunks.
class Evaluator {
 public:
  Evaluator(Context gpu, const Formula& formula, Epilogue epilogue, Watcher watcher = {});

  /// Gets a chunk's result and its count of cells, on any thread. It gives a second step, and those run in order. The
  /// bytes last until that has run.
  using Work = std::function<std::function<void()>(MutableBytes, std::size_t cells)>;

  /// `first` is a multiple of 256.
  void run(std::size_t first, std::size_t count, const Work& work) const;

  /// Over all the cells, giving each chunk's result to `take` in order.
  void run(const std::function<void(ByteView)>& take) const;

  /// For an epilogue with a result for each cell: leaves them in `results`, which has room for a multiple of four.
  void run_into(const Tensor& results) const;

  struct Speed {
    std::size_t cells;
    std::size_t bytes;  ///< Read and written.
    double ms;
  };

  /// Times one dispatch over as many cells as fit on the device.
  Speed measure() const;

 private:
  std::size_t cell_bytes() const;
  std::size_t affordable_cells(std::size_t most) const;
  std::vector<Tensor> add_uploads(Batch& batch, std::size_t first, std::size_t count) const;
  void add_dispatch(Batch& batch, std::vector<Tensor> inputs, const Tensor& results, std::size_t count) const;
  void for_each_chunk(std::size_t first, std::size_t count,
                      const std::function<std::function<void()>(std::size_t, std::size_t)>& work) const;

  Context gpu_;
  const Formula& formula_;
  std::vector<Array> inputs_;
  Epilogue epilogue_;
  Watcher watcher_;
  Kernel kernel_;
  Tensor constants_;
  Tensor settings_;
};

}  // namespace gpuc::calc
