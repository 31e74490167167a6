#include "calc/execute/cpu_evaluator.hpp"

#include <cmath>

#include "array/element.hpp"

namespace gpuc::calc {

using Value = CpuEvaluator::Value;

Value load_cell(const Block& block, std::size_t index, Leaf::Flags flags) {
  Value value;
  with_element(block.values.dtype(), [&]<class Element>(Element) {
    const auto number = number_of(view_as<Element>(block.values.bytes())[index]);
    value.real = static_cast<double>(number);
    if constexpr (std::integral<decltype(number)>) value.whole = Integer{number};
  });
  if (!block.flags) return value;
  const std::uint8_t flag = block.flags->bytes()[index];
  value.state = flags == Leaf::Flags::States ? State{flag} : flag == 0 ? State::Gap : State::Data;
  if (value.state != State::PastI64) return value;
  const auto whole = static_cast<std::uint64_t>(value.whole);
  return {static_cast<double>(whole), whole};
}

void store_cell(const Block& block, std::size_t index, const Value& value) {
  const DType dtype = block.values.dtype();
  if (dtype == DType::I32) block.values.values<std::int32_t>()[index] = static_cast<std::int32_t>(value.whole);
  if (dtype == DType::I64) block.values.values<std::int64_t>()[index] = static_cast<std::int64_t>(value.whole);
  if (dtype == DType::F32) block.values.values<float>()[index] = static_cast<float>(value.real);
  if (dtype == DType::F64) block.values.values<double>()[index] = value.real;
  const bool is_past_i64 = dtype == DType::I64 && value.state == State::Data && value.whole > INT64_MAX;
  if (block.flags) block.flags->bytes()[index] = static_cast<std::uint8_t>(is_past_i64 ? State::PastI64 : value.state);
}

CpuEvaluator::CpuEvaluator(const Domain& domain) : domain_(domain), values_(domain.fused->steps.size()) {
  for (const Tile& tile : domain.tiles) axes_.push_back(tile.merged_axes(domain.shape));
}

Value CpuEvaluator::load(std::size_t leaf, std::size_t cell) const {
  const Leaf& form = domain_.fused->leaves[leaf];
  std::size_t place = domain_.tiles[leaf].offset;
  for (const auto& [length, stride] : axes_[leaf]) {
    place += cell % length * stride;
    cell /= length;
  }
  Value value = load_cell(domain_.tiles[leaf].block, place, form.flags);
  if (const std::optional<Literal>& marker = form.marker) {
    const bool are_nan = std::isnan(value.real) && std::isnan(marker->real);
    if (marker->whole ? value.whole == *marker->whole : are_nan || value.real == marker->real) value.state = State::Gap;
  }
  return value;
}

// A whole value keeps its nearest double beside it, so a conversion is only a copy.
Value CpuEvaluator::evaluate(std::size_t cell) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Step& step = domain_.fused->steps[i];
    Value& value = values_[i];
    if (const auto* application = std::get_if<Step::Application>(&step.what)) {
      value = apply(*application, step.type);
    } else if (const auto* input = std::get_if<InputIndex>(&step.what)) {
      value = load(input->index, cell);
    } else if (const auto* literal = std::get_if<Literal>(&step.what)) {
      value = {literal->real, literal->whole.value_or(0), literal->is_gap ? State::Gap : State::Data};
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
    const bool is_computed = std::holds_alternative<Step::Application>(domain_.fused->steps[i].what);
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
