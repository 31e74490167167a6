#include "calc/cpu_evaluator.hpp"

#include <cmath>

#include "array/element.hpp"
#include "array/gaps.hpp"

namespace gpuc::calc {
namespace {

using Value = CpuEvaluator::Value;

std::vector<Value> read_values(const Operand& operand, std::size_t first, std::size_t count) {
  ArrayInfo info{operand.array.info().dtype, {}, operand.nodata, {}, operand.array.info().mask};
  Array elements(info.dtype, {count});
  operand.array.values().read(first, elements.bytes());
  const Bytes valid = find_gaps(info, first, elements.bytes());
  std::vector<Value> values(count);
  with_element(info.dtype, [&]<class Element>(Element) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = number_of(view_as<Element>(elements.bytes())[i]);
      values[i] = {.real = static_cast<double>(number), .state = valid[i] != 0 ? State::Data : State::Gap};
      if constexpr (std::integral<decltype(number)>) values[i].whole = Integer{number};
    }
  });
  return values;
}

}  // namespace

CpuEvaluator::CpuEvaluator(const Formula& formula, std::size_t first, std::size_t count)
    : formula_(formula), values_(formula.steps.size()) {
  for (const Operand& operand : formula.operands) inputs_.push_back(read_values(operand, first, count));
}

// A whole value keeps its nearest double beside it, so a conversion is only a copy.
Value CpuEvaluator::evaluate(std::size_t cell) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Step& step = formula_.steps[i];
    Value& value = values_[i];
    if (const auto* application = std::get_if<Step::Application>(&step.what)) {
      value = apply(*application, step.type);
    } else if (const auto* input = std::get_if<InputIndex>(&step.what)) {
      value = inputs_[input->index][cell];
    } else if (const auto* literal = std::get_if<Literal>(&step.what)) {
      value = {literal->real, literal->whole.value_or(0)};
    } else {
      value = values_[std::get<Step::Conversion>(step.what).from];
    }
    if (step.type == Type::F32) value.real = static_cast<float>(value.real);
  }
  return values_.back();
}

double CpuEvaluator::scale() const {
  double largest = 0;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const bool is_computed = std::holds_alternative<Step::Application>(formula_.steps[i].what);
    if (is_computed && std::isfinite(values_[i].real)) largest = std::max(largest, std::abs(values_[i].real));
  }
  return largest;
}

Value CpuEvaluator::apply(const Step::Application& application, Type type) const {
  const auto argument = [&](std::size_t i) -> const Value& { return values_[application.arguments[i]]; };
  Arguments reals{};
  IntegerOperation::Arguments wholes{};
  Value result;
  for (std::size_t i = 0; i < application.arguments.size(); ++i) {
    reals.at(i) = argument(i).real;
    wholes.at(i) = argument(i).whole;
    result.state = std::max(result.state, argument(i).state);
  }
  const GapRule rule = gap_rule_of(*application.operation);
  if (rule == GapRule::Chooses) {
    result = argument(reals[0] != 0 ? 1 : 2);
    result.state = std::max(result.state, argument(0).state);
    return result;
  }
  if (rule == GapRule::Skips && result.state == State::Gap) return argument(argument(0).state == State::Gap ? 1 : 0);
  const bool sees_nan = rule == GapRule::IsNan && result.state == State::Gap;
  if (sees_nan) result.state = State::Data;

  if (application.on_integers && !sees_nan) {
    const std::optional<Integer> whole = application.on_integers->reference(wholes);
    const bool fits = whole && Bounds{*whole, *whole}.lies_within(integer_limits);
    return {static_cast<double>(fits ? *whole : 0), fits ? *whole : 0,
            fits ? result.state : std::max(result.state, State::Overflow)};
  }
  result.real = application.operation->reference(sees_nan ? Arguments{NAN} : reals);
  if (is_whole(type)) result.whole = result.real != 0 ? 1 : 0;
  return result;
}

}  // namespace gpuc::calc
