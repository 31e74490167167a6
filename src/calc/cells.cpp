#include "calc/cells.hpp"

#include <cmath>

#include "array/element.hpp"
#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "calc/cpu_evaluator.hpp"

namespace gpuc::calc {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every 64-bit integer");

bool stores_states(const Formula& formula) {
  return formula.result().has_state() || formula.result().type == Type::Long;
}

Cells cells_in(MutableBytes bytes, std::size_t count, const Formula& formula) {
  const DType dtype = stored_dtype(formula.result().type);
  Cells cells{dtype, bytes.first(count * size_of(dtype)), {}};
  if (stores_states(formula)) cells.states = view_as<State>(bytes.subspan(round_up(count, 4) * size_of(dtype), count));
  if (formula.result().may_overflow && std::ranges::count(cells.states, State::Overflow) > 0) {
    fail(
        "an integer needs more than 64 bits, or has a negative power or shift; to work in floats, write 2.0 for 2, or "
        "multiply by 1.0");
  }
  return cells;
}

void store_on_cpu(const Formula& formula, std::size_t first, std::size_t count, MutableBytes bytes) {
  const Type type = formula.result().type;
  const MutableBytes states = bytes.subspan(round_up(count, 4) * size_of(stored_dtype(type)));
  CpuEvaluator evaluator(formula, first, count);
  for (std::size_t i = 0; i < count; ++i) {
    auto [real, whole, state] = evaluator.evaluate(i);
    if (type == Type::Short) mutable_view_as<std::int32_t>(bytes)[i] = static_cast<std::int32_t>(whole);
    if (type == Type::Long) mutable_view_as<std::int64_t>(bytes)[i] = static_cast<std::int64_t>(whole);
    if (type == Type::F32) mutable_view_as<float>(bytes)[i] = static_cast<float>(real);
    if (type == Type::F64) mutable_view_as<double>(bytes)[i] = real;
    if (type == Type::Long && state == State::Data && whole > INT64_MAX) state = State::PastI64;
    if (!states.empty()) states[i] = static_cast<std::uint8_t>(state);
  }
}

// Calls `visit(i, value)` for each cell that has data, with the value in a built-in type that holds it.
template <class Visit>
void for_each_value(const Cells& cells, const Visit& visit) {
  const auto each = [&]<class Stored>(std::span<const Stored> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const State state = cells.states.empty() ? State::Data : cells.states[i];
      if (state == State::Data) visit(i, values[i]);
      if constexpr (std::same_as<Stored, std::int64_t>) {
        if (state == State::PastI64) visit(i, static_cast<std::uint64_t>(values[i]));
      }
    }
  };
  if (cells.dtype == DType::I32) each(view_as<std::int32_t>(cells.values));
  if (cells.dtype == DType::I64) each(view_as<std::int64_t>(cells.values));
  if (cells.dtype == DType::F32) each(view_as<float>(cells.values));
  if (cells.dtype == DType::F64) each(view_as<double>(cells.values));
}

template <class Number>
[[noreturn]] void refuse_value(Number value, DType dtype) {
  const bool is_number = std::isfinite(static_cast<double>(value));
  fail("a cell holds {}, which does not fit {}; use {}", value, name_of(dtype),
       is_number ? "a wider --dtype, or clip()" : "a float --dtype, or --result-nodata");
}

double worst_error(const Formula& formula, std::size_t first, const Cells& cells) {
  const std::vector<long double> results = cells.numbers();
  CpuEvaluator reference(formula, first, results.size());
  double worst = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto [real, whole, state] = reference.evaluate(i);
    if (cells.has_data(i) != (state == State::Data)) return INFINITY;
    const bool is_exact = is_whole(formula.result().type);
    const long double wanted = is_exact ? static_cast<long double>(whole) : real;
    if (!cells.has_data(i) || results[i] == wanted || (std::isnan(results[i]) && std::isnan(wanted))) continue;
    const auto error =
        static_cast<double>(std::abs(results[i] - wanted) / (is_exact ? 1 : std::max(reference.scale(), 1e-30)));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

}  // namespace

std::vector<long double> Cells::numbers() const {
  std::vector<long double> result(size(), NAN);
  for_each_value(*this, [&](std::size_t i, auto value) { result[i] = static_cast<long double>(value); });
  return result;
}

DType stored_dtype(Type type) {
  return std::array{DType::I32, DType::I64, DType::F32, DType::F64}.at(static_cast<std::size_t>(type));
}

Epilogue storing(const Formula& formula) {
  const std::size_t size = size_of(stored_dtype(formula.result().type)) + (stores_states(formula) ? sizeof(State) : 0);
  return {{{"STORES"}}, Bytes(4), [size](std::size_t cells) { return round_up(cells, 4) * size; }};
}

void for_each_chunk(const Processor& processor, const Formula& formula, const Watcher& watcher, const CellWork& work) {
  const std::size_t total = element_count(formula.shape);
  if (processor) {
    return Evaluator(*processor, formula, storing(formula), watcher)
        .run(0, total, [&](MutableBytes bytes, std::size_t count) { return work(cells_in(bytes, count, formula)); });
  }
  constexpr std::size_t chunk = 16 * kibibyte;
  parallel_in_order(ceil_div(total, chunk), available_threads(), [&](std::size_t index) {
    throw_if_cancelled(watcher.stop);
    const std::size_t count = std::min(chunk, total - index * chunk);
    const auto results = std::make_shared<HostBuffer>(storing(formula).result_bytes(count));
    store_on_cpu(formula, index * chunk, count, results->bytes());
    if (watcher.on_work) watcher.on_work(count);
    return [results, finish = work(cells_in(results->bytes(), count, formula))] { finish(); };
  });
}

Array converted(const Cells& cells, DType dtype, MutableBytes valid) {
  Array result(dtype, {cells.size()});
  std::ranges::fill(result.bytes(), 0);
  with_element(dtype, [&]<class Element>(Element) {
    const std::span<Element> elements = mutable_view_as<Element>(result.bytes());
    for_each_value(cells, [&]<class Number>(std::size_t i, Number value) {
      if constexpr (std::integral<Element> && std::floating_point<Number>) {
        if (!std::isfinite(value) && !valid.empty()) {
          valid[i] = 0;
          return;
        }
        value = std::nearbyint(value);
      }
      if (!convert_element(value, elements[i])) refuse_value(value, dtype);
    });
  });
  return result;
}

Verification verify(const Context& gpu, const Formula& formula) {
  constexpr std::size_t run = 2048;
  constexpr std::size_t runs = 16;
  const Evaluator evaluator(gpu, formula, storing(formula));
  const std::size_t total = element_count(formula.shape);
  const bool has_f32 = std::ranges::count(formula.steps, Type::F32, &Step::type) > 0;
  Verification result{.tolerance = has_f32 ? 1e-4 : 1e-11};
  for (std::size_t first = 0; first < total; first += round_up(ceil_div(total, runs), run)) {
    std::size_t next = first;
    evaluator.run(first, std::min(run, total - first), [&](MutableBytes bytes, std::size_t count) {
      return [&, cells = cells_in(bytes, count, formula)] {
        result.max_error = std::max(result.max_error, worst_error(formula, next, cells));
        result.checked += cells.size();
        next += cells.size();
      };
    });
  }
  return result;
}

}  // namespace gpuc::calc
