#pragma once

#include <functional>
#include <stop_token>

#include "calc/execute/plan.hpp"
#include "gpu/context.hpp"
#include "matmul/product.hpp"

// What runs the kernels: a device, or the CPU, which is the reference and does the work where no device has the types.

namespace gpuc::calc {

/// A device, or else the CPU.
using Processor = std::optional<Context>;

/// Follows the work, and may cancel it. Any thread may call its functions.
struct Watcher {
  std::stop_token stop = {};
  std::function<void(std::size_t cells)> on_work = {};  ///< Of the result.
  Profiler* profiler = nullptr;
  std::function<void(double ms)> on_kernel = {};  ///< If it is set, kernels are timed.
};

/// Cells in a backend's memory, in one axis, and perhaps with room to spare.
struct Block {
  Array values;
  std::optional<Array> flags = {};  ///< A byte for each, as in Leaf.
};

/// A block seen as a box: a cell is at `offset` plus its position times the `strides`. They wrap to go backwards.
struct Tile {
  struct Axis {
    std::size_t length;
    std::size_t stride;
  };

  /// As few axes as step through the same cells of a box of this shape. The fastest is first.
  std::vector<Axis> merged_axes(const Shape& shape) const;
  bool is_dense(const Shape& shape) const;

  Block block;
  std::size_t offset = 0;
  Shape strides = {};
};

/// The cells that a kernel works out, numbered in row-major order.
struct Domain {
  const Fused* fused;
  Shape shape;
  std::vector<Tile> tiles;  ///< One for each leaf, seen in that shape.
};

/// A domain's cells as outer x length x inner, where `length` stands for some consecutive axes.
struct Lanes {
  Lanes(const Shape& shape, std::size_t first_axis, std::size_t axis_count);

  std::size_t count() const { return outer * inner; }
  std::size_t first_cell(std::size_t lane) const { return lane / inner * length * inner + lane % inner; }

  std::size_t outer = 1;
  std::size_t length = 1;
  std::size_t inner = 1;
};

/// Stores each cell.
struct Store {};

struct PlacedNeighbourhood {
  Neighbourhood window;
  std::array<std::size_t, 2> size;      ///< The rows and columns of the result.
  std::array<std::ptrdiff_t, 2> first;  ///< The centre of its first window, in the domain.
};

/// One pass of a radix selection. It counts the values of a byte among the keys that start with a prefix.
struct DigitCount {
  /// The 32-bit counts of a lane: 256 for each of its two prefixes, and then those of the cells that have no key.
  static constexpr std::size_t nans = 512;
  static constexpr std::size_t overflows = 513;
  static constexpr std::size_t gaps = 514;
  static constexpr std::size_t per_lane = 515;

  Lanes lanes;
  std::vector<std::array<std::uint64_t, 2>> prefixes;  ///< If a lane's are the same, only the first is counted.
  unsigned digit;                                      ///< From the highest byte.
};

/// A kernel that makes something else of the cells, such as statistics. Only a device runs it.
struct Epilogue {
  std::string shader;  ///< In shaders/calc/.
  std::vector<Define> defines;
  Bytes settings;
  std::function<std::size_t(const Shape& cells)> result_bytes;
  std::function<Launch(const Shape& cells)> launch;
  bool starts_from_zeros = false;
  bool by_quads = true;  ///< An invocation takes four consecutive cells at a time.
};

using Task = std::variant<Store, Reduction, Percentile, Softmax, PlacedNeighbourhood, DigitCount, const Epilogue*>;

/// Matrix products of one type.
class Multiplication {
 public:
  virtual ~Multiplication() = default;

  /// The largest that run() takes.
  virtual matmul::Dims block() const = 0;
  /// With `keep`, the product is added to `c`. The operands must be finished.
  virtual void run(const Array& a, const Array& b, const Array& c, const matmul::Dims& dims, bool keep) = 0;
};

/// Its work runs in order, but may be put off until finish(). One serves one thread at a time.
class Backend {
 public:
  struct Limits {
    std::size_t memory;
    std::size_t block_bytes;
    std::size_t domain_cells;  ///< So that a kernel ends well before a driver's watchdog steps in.
    std::size_t piece_bytes;   ///< A good size for a piece of the work.
  };

  virtual ~Backend() = default;

  virtual Limits limits() const = 0;
  /// Another like it, for another thread. It sees what this one has finished.
  virtual std::unique_ptr<Backend> fork() const = 0;
  virtual void finish() = 0;

  /// Whether a kernel can read it where it lies.
  virtual bool holds(const Array& array) const = 0;
  virtual Array allocate(DType dtype, std::size_t count) = 0;
  /// A copy of an array that is anywhere. It may read on that many threads.
  virtual Array load(const Array& source, std::size_t threads) = 0;
  virtual void copy(const Array& from, std::size_t from_first, const Array& to, std::size_t to_first,
                    std::size_t count) = 0;
  /// Finishes, and gives a copy of the first cells on the host.
  virtual Block download(const Block& block, std::size_t count) = 0;

  /// `result` has flags if it stores states.
  virtual void run(const Task& task, const Domain& domain, const Block& result) = 0;
  /// For products up to `dims`, within that much memory.
  virtual std::unique_ptr<Multiplication> multiplication(DType dtype, const matmul::Dims& dims, std::size_t memory) = 0;
};

std::unique_ptr<Backend> device_backend(const Context& gpu, const Watcher& watcher);
std::unique_ptr<Backend> cpu_backend();

}  // namespace gpuc::calc
