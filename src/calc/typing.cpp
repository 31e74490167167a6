#include "calc/typing.hpp"

#include <cmath>

#include "calc/grain.hpp"
#include "calc/typer.hpp"

namespace gpuc::calc {
namespace {

// Such a number would swamp a small integer in f32, or leave its range.
bool is_extreme_literal(const Node& node) {
  const auto* literal = std::get_if<Literal>(&node.what);
  if (!literal || !std::isnormal(literal->real)) return false;
  return std::abs(literal->real) > 0x1p24 || std::abs(literal->real) < 0x1p-100;
}

// The first that holds every value which the result may take.
DType dtype_for_whole(const Formula& formula, DType usual) {
  const Bounds& bounds = formula.result().bounds;
  if (bounds.magnitude() <= exact_in_f32) return usual;
  if (bounds.magnitude() <= exact_in_f64) return DType::F64;
  if (bounds.lies_within(bounds_of(DType::I64))) return DType::I64;
  if (bounds.least >= 0) return DType::U64;
  // Neither may do. As in NumPy, the result of u64 is u64.
  const auto is = [](DType dtype) { return [dtype](const Operand& one) { return one.array.info().dtype == dtype; }; };
  const bool is_unsigned =
      std::ranges::any_of(formula.operands, is(DType::U64)) && std::ranges::none_of(formula.operands, is(DType::I64));
  return is_unsigned ? DType::U64 : DType::I64;
}

// NumPy's, unless that would wrap. Gaps need floats, which have NaN.
DType dtype_for_arrays(const Formula& formula, const Node& result, DType usual) {
  const Step& step = formula.result();
  if (!is_whole(step.type)) return stored_dtype(step.type);
  if (result.has_gaps) return dtype_for_whole(formula, usual);
  const DType own = result.whole_type.value_or(DType::I64);
  for (const DType dtype : {own, DType::I16, DType::I32, DType::I64}) {
    if (!is_float(dtype) && size_of(dtype) >= size_of(own) && step.bounds.lies_within(bounds_of(dtype))) return dtype;
  }
  return dtype_for_whole(formula, usual);
}

}  // namespace

TypedFormula assign_types(const Expression& expression, std::vector<Operand> operands, std::optional<DType> dtype) {
  const bool has_wide_input =
      std::ranges::any_of(operands, [](const Operand& operand) { return is_wide(operand.array.info().dtype); });
  const bool is_long = expression.has_long_integers && expression.nodes[expression.result].kind == Kind::Whole;
  const bool has_float_input =
      std::ranges::any_of(operands, [](const Operand& operand) { return is_float(operand.array.info().dtype); });
  const bool is_extreme = !has_float_input && std::ranges::any_of(expression.nodes, is_extreme_literal);
  const DType usual = has_wide_input || is_long || is_extreme || operands.empty() ? DType::F64 : DType::F32;
  TypedFormula typed{{{}, std::move(operands)}, dtype.value_or(usual)};
  Typer(typed.formula, {is_wide(typed.dtype), dtype && is_wide(*dtype), dtype && !is_wide(*dtype)})
      .add_steps_for(expression);
  assign_grains(typed.formula);
  if (dtype) return typed;
  if (!expression.is_cell_by_cell) {
    typed.dtype = dtype_for_arrays(typed.formula, expression.nodes[expression.result], usual);
  } else if (is_whole(typed.formula.result().type)) {
    typed.dtype = dtype_for_whole(typed.formula, usual);
  }
  return typed;
}

}  // namespace gpuc::calc
