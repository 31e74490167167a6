#include "calc/grain.hpp"

namespace gpuc::calc {
namespace {

// Smaller blocks would leave the matrix kernels idle, and read the operands more often.
constexpr std::size_t product_rows = 1024;
constexpr std::size_t product_columns = 8192;

void take_grain(Step& step, const Step& source, const View& view) {
  for (std::size_t i = 0; i < source.grain.size(); ++i) {
    const View::Axis& axis = view.axes[i];
    if (axis.follows)
      step.grain[*axis.follows] = std::max(step.grain[*axis.follows], ceil_div(source.grain[i], axis.step));
  }
}

void assign_grain(Step& step, const Formula& formula) {
  const auto take_from = [&](std::size_t source) {
    take_grain(step, formula.steps[source], View::broadcast(formula.steps[source].shape, step.shape));
  };
  step.grain.assign(step.shape.size(), 1);
  step.splits_itself = false;
  if (const auto* input = std::get_if<InputIndex>(&step.what)) {
    if (const Shape& own = formula.operands[input->index].grain; !own.empty()) step.grain = own;
  } else if (const auto* conversion = std::get_if<Step::Conversion>(&step.what)) {
    take_from(conversion->from);
  } else if (const auto* application = std::get_if<Step::Application>(&step.what)) {
    std::ranges::for_each(application->arguments, take_from);
  } else if (const auto* view = step.as<View>()) {
    take_grain(step, formula.steps[step.argument()], *view);
  } else if (step.as<Product>()) {
    step.grain = formula.steps[step.argument()].grain;
    step.grain.rbegin()[1] = std::max(step.grain.rbegin()[1], product_rows);
    step.grain.back() = product_columns;
    step.splits_itself = true;
  } else if (const auto* reduction = step.as<Reduction>()) {
    take_from(step.argument());
    step.grain[reduction->axis] = ceil_div(step.grain[reduction->axis], reduction->block);
    step.splits_itself = step.shape[reduction->axis] > 1;
  } else if (const auto* percentile = step.as<Percentile>()) {
    take_from(step.argument());
    step.splits_itself = percentile->takes_passes(formula.steps[step.argument()].shape);
  } else if (step.as<Softmax>() || step.as<Neighbourhood>()) {
    take_from(step.argument());
  }
}

// Whether the grain calls for pieces that are not whole rows of the result.
bool has_column_grain(const Step& step) {
  bool is_below_grain = false;
  for (std::size_t axis = 0; axis < step.shape.size(); ++axis) {
    if (step.shape[axis] == 1 || step.grain[axis] == 1) continue;
    if (is_below_grain && step.grain[axis] < step.shape[axis]) return true;
    is_below_grain = true;
  }
  return false;
}

}  // namespace

Step stored_copy_of(const Formula& formula, std::size_t step) {
  Step copy = formula.steps[step];
  copy.what = ArrayOperation{Reshape(), {step}};
  copy.splits_itself = false;
  return copy;
}

void assign_grains(Formula& formula) {
  for (Step& step : formula.steps) assign_grain(step, formula);
  // The result leaves in whole rows. A stored copy lets such a band be made a tile at a time.
  if (has_column_grain(formula.result())) {
    formula.steps.push_back(stored_copy_of(formula, formula.steps.size() - 1));
    formula.steps.back().splits_itself = true;
  }
}

}  // namespace gpuc::calc
