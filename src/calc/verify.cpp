#include "calc/verify.hpp"

#include <cmath>
#include <mutex>

#include "calc/execute/cpu_evaluator.hpp"
#include "calc/execute/evaluator.hpp"

namespace gpuc::calc {
namespace {

// Up to `count` runs of up to `cells` cells, spread over the shape.
std::vector<Box> samples_of(const Shape& shape, std::size_t cells, std::size_t count) {
  Shape run = shape;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    run[axis] = std::clamp<std::size_t>(cells, 1, shape[axis]);
    cells /= shape[axis];
  }
  const Pieces pieces(whole_box(shape), run);
  std::vector<Box> samples;
  for (std::size_t i = 0; i < std::min(count, pieces.size()); ++i)
    samples.push_back(pieces[pieces.size() <= count ? i : i * (pieces.size() - 1) / (count - 1)]);
  return samples;
}

double largest_finite(const Block& block) {
  double largest = 0;
  for (std::size_t i = 0; i < element_count(block.values.shape()); ++i) {
    const CpuEvaluator::Value value = load_cell(block, i);
    if (value.state == State::Data && std::isfinite(value.real)) largest = std::max(largest, std::abs(value.real));
  }
  return largest;
}

double error_between(const CpuEvaluator::Value& got, const CpuEvaluator::Value& wanted, Type type, double scale) {
  if ((got.state == State::Data) != (wanted.state == State::Data)) return INFINITY;
  if (got.state != State::Data) return 0;
  if (is_whole(type)) return std::abs(static_cast<double>(got.whole - wanted.whole));
  if (got.real == wanted.real || (std::isnan(got.real) && std::isnan(wanted.real))) return 0;
  const double error = std::abs(got.real - wanted.real) / std::max(scale, 1e-30);
  return std::isnan(error) ? INFINITY : error;
}

class Verifier {
 public:
  Verifier(const Context& gpu, const Formula& formula, const Watcher& watcher)
      : gpu_(gpu), formula_(formula), watcher_{watcher.stop} {}

  void check(std::size_t step, const Box& box, Verification& found) {
    const Step& own = formula_.steps[step];
    const bool is_array_operation = std::holds_alternative<ArrayOperation>(own.what) && !own.as<View>();
    const Block got = from_device(step, box);
    std::map<std::size_t, double> sizes;  // Of the greatest value of each argument.
    const auto supply = [&](const Plan& plan, std::size_t wanted, const Box& part) -> std::optional<Block> {
      if (wanted == step) return std::nullopt;
      const std::scoped_lock lock(mutex_);
      Block block = from_device(wanted > plan.result() ? plan[wanted].argument() : wanted, part);
      sizes[wanted] = std::max(sizes[wanted], largest_finite(block));
      return block;
    };
    Evaluator cpu(std::nullopt, formula_, watcher_, supply);
    const Domain domain = cpu.domain(step, box);
    double scale = own.as<Softmax>() ? 0 : 1;
    for (const auto& [argument, size] : sizes) scale *= size;
    // The CPU sums in a wider type, so only the device may overflow on the way.
    const double largest =
        own.type == Type::F32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    const bool may_overflow = is_array_operation && scale > largest / 4096;
    if (is_array_operation) scale = std::max(scale, largest_finite(got));

    CpuEvaluator reference(domain);
    for (std::size_t i = 0; i < cell_count(box); ++i) {
      const CpuEvaluator::Value wanted = reference.evaluate(i);
      if (may_overflow && !std::isfinite(load_cell(got, i).real)) continue;
      const double error =
          error_between(load_cell(got, i), wanted, own.type, is_array_operation ? scale : reference.scale());
      found.max_error = std::max(found.max_error, error);
    }
    found.checked += cell_count(box);
  }

 private:
  Block from_device(std::size_t step, const Box& box) const {
    const Step& own = formula_.steps[step];
    Block all{Array(stored_dtype(own.type), {cell_count(box)})};
    if (own.stores_states()) all.flags = Array(DType::U8, {cell_count(box)});
    const Splitting splitting{box, [&](Survey& needs, const Box& piece) { needs.add_block(step, piece); }};
    Evaluator(gpu_, formula_, watcher_).for_each_piece(splitting, [&](Evaluator& part, const Box& piece) {
      const Block cells = part.backend().download(part.block(step, piece), cell_count(piece));
      for_each_run(piece, box, [&](std::size_t from, std::size_t to, std::size_t count) {
        const std::size_t size = size_of(all.values.dtype());
        cells.values.read(from, all.values.bytes().subspan(to * size, count * size));
        if (cells.flags) cells.flags->read(from, all.flags->bytes().subspan(to, count));
      });
      return [] {};
    });
    return all;
  }

  const Context& gpu_;
  const Formula& formula_;
  Watcher watcher_;
  std::mutex mutex_;
};

}  // namespace

Verification verify(const Context& gpu, const Formula& formula, const Watcher& watcher) {
  const bool has_f32 = std::ranges::count(formula.steps, Type::F32, &Step::type) > 0;
  Verification found{.tolerance = has_f32 ? 1e-4 : 1e-11};
  if (element_count(formula.shape()) == 0) return found;
  const Plan plan(formula, Plan::Storing::None);
  const auto is_input = [&](std::size_t step) { return std::holds_alternative<InputIndex>(plan[step].what); };
  const auto reads_only_inputs = [&](const auto& kernel) {
    return std::ranges::all_of(kernel.second.leaves, is_input, &Leaf::step);
  };
  // Otherwise each sample may cost a pass over the inputs.
  const bool is_one_kernel = std::ranges::all_of(plan.kernels(), reads_only_inputs);
  Verifier verifier(gpu, formula, watcher);
  for (const auto& [step, fused] : plan.kernels()) {
    if (step != plan.result() && (is_input(step) || (plan[step].as<View>() && fused.steps.size() == 1))) continue;
    for (const Box& box : samples_of(plan[step].shape, is_one_kernel ? 2048 : 256, is_one_kernel ? 16 : 3))
      verifier.check(step, box, found);
  }
  return found;
}

}  // namespace gpuc::calc
