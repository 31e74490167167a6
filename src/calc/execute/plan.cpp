#include "calc/execute/plan.hpp"

#include "base/fail.hpp"
#include "calc/execute/reshape.hpp"
#include "calc/grain.hpp"

namespace gpuc::calc {
namespace {

// NOLINTBEGIN(misc-no-recursion): a formula has a limited number of steps.

// A step that is seen through two different views is worked out twice.
class Fuser {
 public:
  explicit Fuser(const Plan& plan) : plan_(plan) {}

  Fused fuse(std::size_t root) && {
    add(root, View::broadcast(plan_[root].shape, plan_[root].shape));
    return std::move(fused_);
  }

 private:
  std::size_t add(std::size_t index, const View& view) {
    if (const auto known = added_.find({index, view}); known != added_.end()) return known->second;
    Step step = plan_[index];
    if (const auto* own = step.as<View>()) return added_[{index, view}] = add(step.argument(), own->seen_through(view));
    const auto add_argument = [&](std::size_t& argument) {
      argument = add(argument, View::broadcast(plan_[argument].shape, step.shape).seen_through(view));
    };
    if (auto* application = std::get_if<Step::Application>(&step.what)) {
      std::ranges::for_each(application->arguments, add_argument);
    } else if (auto* conversion = std::get_if<Step::Conversion>(&step.what)) {
      add_argument(conversion->from);
    } else if (!std::holds_alternative<Literal>(step.what)) {
      step.what = InputIndex{fused_.leaves.size()};
      fused_.leaves.emplace_back(plan_.stored_form(index)).view = view;
    }
    if (fused_.steps.size() == most_steps)
      fail("with its slices written out, the expression has more than {} values and operations", most_steps);
    fused_.steps.push_back(std::move(step));
    return added_[{index, view}] = fused_.steps.size() - 1;
  }

  static constexpr std::size_t most_steps = 4 * max_expression_nodes;

  const Plan& plan_;
  Fused fused_;
  std::map<std::pair<std::size_t, View>, std::size_t> added_;
};

bool has_loop(const Step& step) {
  constexpr std::array<std::string_view, 4> looping{"//", "%", "fmod", "**"};
  const auto* application = std::get_if<Step::Application>(&step.what);
  return application && std::ranges::count(looping, application->operation->name) > 0;
}

// The window of a shift is widened to be the same for its opposite, so that both read one tile.
Range with_halo(const Range& range, std::size_t radius, std::ptrdiff_t centre, std::size_t length) {
  constexpr std::ptrdiff_t small_shift = 8;
  const bool is_small = std::abs(centre) <= small_shift;
  const std::ptrdiff_t reach = narrow<std::ptrdiff_t>(radius) + (is_small ? std::abs(centre) : 0);
  const auto place = [&](std::size_t position, std::ptrdiff_t distance) {
    const std::ptrdiff_t moved = narrow<std::ptrdiff_t>(position) + (is_small ? 0 : centre) + distance;
    return narrow<std::size_t>(std::clamp<std::ptrdiff_t>(moved, 0, narrow<std::ptrdiff_t>(length) - 1));
  };
  const std::size_t first = place(range.first, -reach);
  return {first, place(range.last(), reach) - first + 1};
}

}  // namespace

Leaf result_form(const Step& step) {
  return {0, {}, stored_dtype(step.type), step.stores_states() ? Leaf::Flags::States : Leaf::Flags::None};
}

Plan::Plan(Formula formula, Storing storing) : formula_(std::move(formula)), result_(formula_.steps.size() - 1) {
  add_kernels(result_, storing);
}

void Plan::add_kernels(std::size_t step, Storing storing) {
  if (kernels_.contains(step)) return;
  const Fused& fused = kernels_[step] = Fuser(*this).fuse(step);
  for (const Leaf& leaf : fused.leaves) {
    if (leaf.step != step) add_kernels(leaf.step, storing);
  }
  if (!std::holds_alternative<ArrayOperation>((*this)[step].what) || (*this)[step].as<View>()) return;
  const auto arguments = [&]() -> std::vector<std::size_t>& {
    return std::get<ArrayOperation>(formula_.steps[step].what).arguments;
  };
  // NOLINTNEXTLINE(modernize-loop-convert): adding a step moves the arguments.
  for (std::size_t i = 0; i < arguments().size(); ++i) {
    const std::size_t source = arguments()[i];
    add_kernels(source, storing);
    const bool has_loops = std::ranges::any_of(kernels_.at(source).steps, has_loop);
    if (step > result_ || storing == Storing::None || (storing == Storing::Loops && !has_loops)) continue;
    formula_.steps.push_back(stored_copy_of(formula_, source));
    arguments()[i] = formula_.steps.size() - 1;
    add_kernels(arguments()[i], storing);
  }
}
// NOLINTEND(misc-no-recursion)

Leaf Plan::stored_form(std::size_t step) const {
  const Step& own = (*this)[step];
  const auto* input = std::get_if<InputIndex>(&own.what);
  if (!input) return {step, {}, result_form(own).dtype, result_form(own).flags};
  const Operand& operand = formula_.operands[input->index];
  const ArrayInfo& info = operand.array.info();
  return {step, {}, info.dtype, info.mask ? Leaf::Flags::Mask : Leaf::Flags::None, marker_of(operand)};
}

Box Plan::enclosing(std::size_t step, Box box) const {
  const Step& own = (*this)[step];
  if (own.as<Softmax>()) box.back() = {0, own.shape.back()};
  if (const auto* window = own.as<Neighbourhood>()) {
    for (Range& range : std::span(box).subspan(window->axis, 2)) range = {range.first, range.last() - range.first + 1};
  }
  return box;
}

Box Plan::source_of(std::size_t step, const Box& box, std::size_t argument) const {
  const Step& own = (*this)[step];
  const Shape& shape = (*this)[own.argument(argument)].shape;
  if (own.as<Reshape>()) return ReshapedBox(shape, own.shape, box).source;
  Box source = box;
  if (const auto* reduction = own.as<Reduction>()) {
    Range& range = source[reduction->axis];
    const std::size_t first = range.first * reduction->block;
    range = {first, std::min(range.count * reduction->block, shape[reduction->axis] - first)};
  } else if (const auto* percentile = own.as<Percentile>()) {
    for (std::size_t i = 0; i < percentile->axis_count; ++i)
      source[percentile->first_axis + i] = {0, shape[percentile->first_axis + i]};
  } else if (const auto* window = own.as<Neighbourhood>()) {
    for (std::size_t i = 0; i < 2; ++i) {
      const std::size_t axis = window->axis + i;
      source[axis] = with_halo(box[axis], window->radius.at(i), window->centre.at(i), shape[axis]);
    }
  } else if (const auto* product = own.as<Product>(); product && argument == 0) {
    source.back() = {0, shape.back()};
  } else if (product) {
    source.resize(product->batch_axes);
    source.insert(source.end(), {{0, shape[product->batch_axes]}, box.back()});
  }
  return source;
}

}  // namespace gpuc::calc
