#include "calc/cells.hpp"

#include <atomic>
#include <cmath>

#include "array/element.hpp"
#include "base/fail.hpp"
#include "gpu/bench.hpp"

namespace gpuc::calc {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every 64-bit integer");

// Calls `visit(i, value)` for each cell that has data, with the value in a built-in type that holds it.
template <class Visit>
void for_each_value(const Cells& cells, const Visit& visit) {
  const std::span<const State> states = cells.states();
  const auto each = [&]<class Stored>(std::span<const Stored> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const State state = states.empty() ? State::Data : states[i];
      if (state == State::Data) visit(i, values[i]);
      if constexpr (std::same_as<Stored, std::int64_t>) {
        if (state == State::PastI64) visit(i, static_cast<std::uint64_t>(values[i]));
      }
    }
  };
  if (cells.dtype() == DType::I32) each(view_as<std::int32_t>(cells.values()));
  if (cells.dtype() == DType::I64) each(view_as<std::int64_t>(cells.values()));
  if (cells.dtype() == DType::F32) each(view_as<float>(cells.values()));
  if (cells.dtype() == DType::F64) each(view_as<double>(cells.values()));
}

template <class Number>
[[noreturn]] void refuse_value(Number value, DType dtype) {
  const bool is_number = std::isfinite(static_cast<double>(value));
  fail("a cell holds {}, which does not fit {}; use {}", value, name_of(dtype),
       is_number ? "a wider --dtype, or clip()" : "a float --dtype, or --result-nodata");
}

std::size_t first_cell_of(const Box& run, const Shape& shape) {
  std::size_t first = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) first = first * shape[axis] + run[axis].first;
  return first;
}

void for_each_run_of(const Processor& processor, const Formula& formula, const Epilogue* epilogue,
                     const Watcher& watcher, const Evaluator::Work& work) {
  if (element_count(formula.shape()) == 0) return;
  Evaluator evaluator(processor, formula, watcher);
  evaluator.for_each_piece(runs_of_result(evaluator.plan(), epilogue), [&](Evaluator& own, const Box& run) {
    std::function<void()> second_step = work(own, run);
    if (watcher.on_work) watcher.on_work(cell_count(run));
    return second_step;
  });
}

}  // namespace

Cells::Cells(Block block, std::size_t first) : block_(std::move(block)), first_(first) {
  if (block_.flags) states_ = view_as<State>(block_.flags->bytes());
  if (std::ranges::count(states_, State::Overflow) > 0) {
    fail(
        "an integer, or a sum of them, needs more than 64 bits, or a power or shift is negative; to work in floats, "
        "multiply by 1.0 first");
  }
}

std::vector<long double> Cells::numbers() const {
  std::vector<long double> result(size(), NAN);
  for_each_value(*this, [&](std::size_t i, auto value) { result[i] = static_cast<long double>(value); });
  return result;
}

Splitting runs_of_result(const Plan& plan, const Epilogue* epilogue) {
  const auto survey = [result = plan.result(), epilogue](Survey& needs, const Box& run) {
    if (!epilogue) return needs.add_block(result, run);
    needs.add_domain(result, run);
    needs.add_buffer(round_up(epilogue->result_bytes(shape_of(run)), 256) + round_up(epilogue->settings.size(), 256));
  };
  const Step& result = plan[plan.result()];
  return {.box = whole_box(result.shape), .survey = survey, .grain = result.grain, .is_contiguous = true};
}

void for_each_chunk(const Processor& processor, const Formula& formula, const Watcher& watcher, const CellWork& work) {
  for_each_run_of(processor, formula, nullptr, watcher, [&](Evaluator& own, const Box& run) {
    const Block cells = own.backend().download(own.block(own.plan().result(), run), cell_count(run));
    return work(Cells(cells, first_cell_of(run, formula.shape())));
  });
}

void for_each_chunk(const Context& gpu, const Formula& formula, const Epilogue& epilogue, const Watcher& watcher,
                    const std::function<void(ByteView)>& take) {
  for_each_run_of(gpu, formula, &epilogue, watcher, [&](Evaluator& own, const Box& run) {
    return [&take, result = own.run(epilogue, own.plan().result(), run)] { take(result.bytes()); };
  });
}

void store_into(const Context& gpu, const Formula& formula, const Tensor& results, const Watcher& watcher) {
  for_each_run_of(gpu, formula, nullptr, watcher, [&](Evaluator& own, const Box& run) {
    const Block cells = own.block(own.plan().result(), run);
    own.backend().copy(cells.values, 0, Array(results), first_cell_of(run, formula.shape()), cell_count(run));
    return [] {};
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

Speed measure(const Context& gpu, const Formula& formula, const Epilogue* epilogue) {
  std::atomic<double> kernel_ms = 0;
  Evaluator evaluator(gpu, formula, {.on_kernel = [&](double ms) { kernel_ms += ms; }});
  evaluator.prefer_large_pieces();
  const Plan& plan = evaluator.plan();
  Splitting splitting = runs_of_result(plan, epilogue);
  splitting.box = Pieces(splitting.box, evaluator.largest_piece(splitting))[0];
  const Shape shape = shape_of(splitting.box);

  const std::size_t cells = element_count(shape);
  Speed speed{cells, epilogue ? epilogue->result_bytes(shape) : block_bytes(result_form(formula.result()), cells)};
  Survey reading(plan, [](std::size_t, const Box&) { return false; });
  splitting.survey(reading, splitting.box);
  for (const auto& [step, boxes] : reading.reads) {
    if (std::holds_alternative<InputIndex>(plan[step].what))
      speed.bytes += block_bytes(plan.stored_form(step), cell_count(hull(boxes)));
  }

  evaluator.hold_inputs(splitting);
  const auto once = [&] {
    kernel_ms = 0;
    evaluator.for_each_piece(splitting, shape, [&](Evaluator& own, const Box& run) {
      if (epilogue) {
        own.run(*epilogue, plan.result(), run);
      } else {
        own.block(plan.result(), run);
      }
      return [] {};
    });
    return kernel_ms.load();
  };
  speed.ms = median_ms(once, gpu.info().type != DeviceType::Software);
  return speed;
}

}  // namespace gpuc::calc
