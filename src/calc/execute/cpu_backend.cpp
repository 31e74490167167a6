#include <algorithm>
#include <cmath>

#include "array/element.hpp"
#include "base/fail.hpp"
#include "calc/execute/cpu_evaluator.hpp"
#include "calc/execute/ranks.hpp"
#include "matmul/cpu.hpp"

namespace gpuc::calc {
namespace {

using CellValue = CpuEvaluator::Value;

// As shaders/calc/total.glsl, but floats are summed in a wider type.
class Total {
 public:
  Total(Combiner combiner, bool skips_missing, const Step& source)
      : combiner_(combiner), skips_missing_(skips_missing), source_(source) {}

  void add(const CellValue& value, std::size_t index = 0) {
    if (skips_missing_ && (value.state == State::Gap || std::isnan(value.real))) return;
    state_ = std::max(state_, value.state);
    real_sum_ += value.real;
    whole_sum_ += value.whole;
    if (count_++ == 0 || beats(value)) {
      best_ = value;
      index_ = index;
    }
  }

  CellValue result() const {
    if (count_ == 0) return {NAN, 0, source_.may_be_gap ? State::Gap : State::Data};
    if (combiner_ != Combiner::Sum) return {best_.real, best_.whole, state_};
    const bool fits = Bounds{whole_sum_, whole_sum_}.lies_within(integer_limits);
    return {static_cast<double>(real_sum_), whole_sum_, fits ? state_ : std::max(state_, State::Overflow)};
  }

  CellValue mean() const {
    return {static_cast<double>(real_sum_ / static_cast<long double>(count_)), 0, result().state};
  }

  CellValue index() const { return {static_cast<double>(index_), index_, count_ == 0 ? State::Gap : state_}; }

 private:
  bool beats(const CellValue& value) const {
    if (is_whole(source_.type))
      return combiner_ == Combiner::Min ? value.whole < best_.whole : value.whole > best_.whole;
    if (std::isnan(best_.real) || std::isnan(value.real)) return !std::isnan(best_.real);
    return combiner_ == Combiner::Min ? value.real < best_.real : value.real > best_.real;
  }

  Combiner combiner_;
  bool skips_missing_;
  const Step& source_;
  State state_ = State::Data;
  std::size_t count_ = 0;
  long double real_sum_ = 0;
  Integer whole_sum_ = 0;
  CellValue best_;
  std::size_t index_ = 0;
};

// Runs each kind of Task.
class CpuKernels {
 public:
  CpuKernels(const Domain& domain, const Block& result)
      : domain_(domain), source_(domain.fused->result()), cells_(domain), result_(result) {}

  void operator()(const Store& /*store*/) {
    const std::size_t count = element_count(domain_.shape);
    for (std::size_t i = 0; i < count; ++i) store_cell(result_, i, cells_.evaluate(i));
  }

  void operator()(const Reduction& reduction) {
    const Lanes lanes(domain_.shape, reduction.axis, 1);
    const std::size_t blocks = ceil_div(lanes.length, reduction.block);
    for (std::size_t i = 0; i < lanes.count() * blocks; ++i) {
      const std::size_t lane = i / lanes.inner / blocks * lanes.inner + i % lanes.inner;
      const std::size_t first = i / lanes.inner % blocks * reduction.block;
      Total total(reduction.combiner, reduction.skips_missing, source_);
      for (std::size_t k = first; k < std::min(first + reduction.block, lanes.length); ++k)
        total.add(cells_.evaluate(lanes.first_cell(lane) + k * lanes.inner), k - first);
      store_cell(result_, i, reduction.gives_index ? total.index() : total.result());
    }
  }

  void operator()(const Percentile& percentile) {
    const Lanes lanes(domain_.shape, percentile.first_axis, percentile.axis_count);
    std::vector<double> values;
    for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
      values.clear();
      Total largest(Combiner::Max, percentile.skips_missing, source_);
      for (std::size_t k = 0; k < lanes.length; ++k) {
        const CellValue value = cells_.evaluate(lanes.first_cell(lane) + k * lanes.inner);
        largest.add(value);
        if (value.state != State::Gap && !std::isnan(value.real)) values.push_back(value.real);
      }
      CellValue result = largest.result();
      if (!std::isnan(result.real) && !values.empty()) {
        std::ranges::sort(values);
        const Rank rank =
            Rank::of(percentile.percents[lane * percentile.percents.size() / lanes.count()], values.size());
        result.real =
            rank.between(values[rank.below], values[std::min(rank.below + 1, values.size() - 1)], percentile.is_median);
      }
      store_cell(result_, lane, result);
    }
  }

  void operator()(const Softmax& /*softmax*/) {
    std::vector<double> row(domain_.shape.back());
    for (std::size_t first = 0; first < element_count(domain_.shape); first += row.size()) {
      Total largest(Combiner::Max, false, source_);
      for (std::size_t k = 0; k < row.size(); ++k) {
        const CellValue value = cells_.evaluate(first + k);
        largest.add(value);
        row[k] = value.real;
      }
      const CellValue peak = largest.result();
      double sum = 0;
      for (double& value : row) {
        value = std::exp(value - peak.real);
        sum += value;
      }
      for (std::size_t k = 0; k < row.size(); ++k) store_cell(result_, first + k, {row[k] / sum, 0, peak.state});
    }
  }

  void operator()(const PlacedNeighbourhood& placed) {
    const Lanes planes(domain_.shape, placed.window.axis, 2);
    const auto [height, width] = placed.size;
    for (std::size_t i = 0; i < planes.count() * height * width; ++i) {
      const std::size_t place = i / planes.inner;
      const std::size_t plane = place / (height * width) * planes.inner + i % planes.inner;
      const std::ptrdiff_t y = placed.first[0] + narrow<std::ptrdiff_t>(place / width % height);
      const std::ptrdiff_t x = placed.first[1] + narrow<std::ptrdiff_t>(place % width);
      store_cell(result_, i, window_at(placed.window, planes, plane, y, x));
    }
  }

  void operator()(const DigitCount& task) {
    const std::span<std::uint32_t> counts = result_.values.values<std::uint32_t>();
    std::ranges::fill(counts, 0);
    const std::uint64_t mask = task.digit == 0 ? 0 : ~std::uint64_t{0} << (64 - 8 * task.digit);
    for (std::size_t lane = 0; lane < task.lanes.count(); ++lane) {
      const std::span<std::uint32_t> own = counts.subspan(lane * DigitCount::per_lane);
      for (std::size_t k = 0; k < task.lanes.length; ++k) {
        const CellValue value = cells_.evaluate(task.lanes.first_cell(lane) + k * task.lanes.inner);
        const std::uint64_t key = sort_key(value.real, source_.type);
        const std::size_t byte = key >> (56 - 8 * task.digit) & 255;
        if (value.state != State::Data) {
          ++own[value.state == State::Gap ? DigitCount::gaps : DigitCount::overflows];
        } else if (std::isnan(value.real)) {
          ++own[DigitCount::nans];
        } else if ((key & mask) == task.prefixes[lane][0]) {
          ++own[byte];
        } else if ((key & mask) == task.prefixes[lane][1]) {
          ++own[256 + byte];
        }
      }
    }
  }

  void operator()(const Epilogue* /*epilogue*/) const { fail("only a device runs an epilogue"); }

 private:
  CellValue window_at(const Neighbourhood& window, const Lanes& planes, std::size_t plane, std::ptrdiff_t y,
                      std::ptrdiff_t x) {
    using enum Neighbourhood::Kind;
    const auto height = narrow<std::ptrdiff_t>(domain_.shape[window.axis]);
    const auto width = narrow<std::ptrdiff_t>(domain_.shape[window.axis + 1]);
    const auto down = narrow<std::ptrdiff_t>(window.radius[0]);
    const auto across = narrow<std::ptrdiff_t>(window.radius[1]);
    Total total(window.combiner(), window.skips_missing(), source_);
    for (std::ptrdiff_t dy = -down; dy <= down; ++dy) {
      for (std::ptrdiff_t dx = -across; dx <= across; ++dx) {
        CellValue value{.state = State::Gap};
        if (y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width)
          value =
              cells_.evaluate(planes.first_cell(plane) + narrow<std::size_t>((y + dy) * width + x + dx) * planes.inner);
        if (window.kind == GradientX) value.real *= static_cast<double>(dx * (2 - std::abs(dy)));
        if (window.kind == GradientY) value.real *= static_cast<double>(dy * (2 - std::abs(dx)));
        total.add(value);
      }
    }
    return window.kind == Mean ? total.mean() : total.result();
  }

  const Domain& domain_;
  const Step& source_;
  CpuEvaluator cells_;
  const Block& result_;
};

class CpuMultiplication final : public Multiplication {
 public:
  explicit CpuMultiplication(const matmul::Dims& dims) : dims_(dims) {}

  matmul::Dims block() const override { return dims_; }

  void run(const Array& a, const Array& b, const Array& c, const matmul::Dims& dims, bool keep) override {
    const std::size_t size = size_of(c.dtype()) * dims.count;
    const Array product = keep ? Array(c.dtype(), c.shape()) : c;
    matmul::multiply_on_cpu({c.dtype(), a.bytes().first(dims.m * dims.k * size),
                             b.bytes().first(dims.k * dims.n * size), product.bytes().first(dims.m * dims.n * size),
                             dims});
    for (std::size_t i = 0; keep && i < dims.count * dims.m * dims.n; ++i) {
      const CellValue before = load_cell({c}, i);
      const CellValue more = load_cell({product}, i);
      store_cell({c}, i, {before.real + more.real, before.whole + more.whole});
    }
  }

 private:
  matmul::Dims dims_;
};

class CpuBackend final : public Backend {
 public:
  Limits limits() const override { return {gibibyte, gibibyte, 4 * mebibyte, 512 * kibibyte}; }
  std::unique_ptr<Backend> fork() const override { return std::make_unique<CpuBackend>(); }
  void finish() override {}

  bool holds(const Array& /*array*/) const override { return false; }
  Array allocate(DType dtype, std::size_t count) override { return Array(dtype, {count}); }
  Array load(const Array& source, std::size_t /*threads*/) override {
    return copy_of(source, element_count(source.shape()));
  }

  void copy(const Array& from, std::size_t from_first, const Array& to, std::size_t to_first,
            std::size_t count) override {
    from.read(from_first, to.bytes().subspan(to_first * size_of(to.dtype()), count * size_of(to.dtype())));
  }

  Block download(const Block& block, std::size_t count) override {
    return {copy_of(block.values, count), block.flags ? std::optional(copy_of(*block.flags, count)) : std::nullopt};
  }

  void run(const Task& task, const Domain& domain, const Block& result) override {
    std::visit(CpuKernels(domain, result), task);
  }

  std::unique_ptr<Multiplication> multiplication(DType /*dtype*/, const matmul::Dims& dims,
                                                 std::size_t /*memory*/) override {
    return std::make_unique<CpuMultiplication>(dims);
  }

 private:
  static Array copy_of(const Array& source, std::size_t count) {
    Array copy(source.dtype(), {count});
    source.read(0, copy.bytes());
    return copy;
  }
};

}  // namespace

std::unique_ptr<Backend> cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace gpuc::calc
