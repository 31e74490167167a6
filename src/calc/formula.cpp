#include "calc/formula.hpp"

#include "array/marker.hpp"

namespace gpuc::calc {

GapRule gap_rule_of(const Operation& operation) {
  if (operation.name == "where") return GapRule::Chooses;
  if (operation.name == "fmin" || operation.name == "fmax") return GapRule::Skips;
  const bool is_test = operation.name == "isnan" || operation.name == "isfinite" || operation.name == "isinf";
  return is_test ? GapRule::IsNan : GapRule::Spreads;
}

bool Formula::needs_f64() const { return std::ranges::count(steps, Type::F64, &Step::type) > 0; }

Formula Formula::converted_to(Type type) const {
  Formula converted = *this;
  if (type == result().type) return converted;
  Step& step = converted.steps.emplace_back(result());
  step.what = Step::Conversion{steps.size() - 1};
  step.type = type;
  return converted;
}

Type type_for(DType dtype) {
  if (is_float(dtype)) return dtype == DType::F64 ? Type::F64 : Type::F32;
  return size_of(dtype) < 4 || dtype == DType::I32 ? Type::Short : Type::Long;
}

std::optional<Literal> marker_of(const Operand& operand) {
  if (!operand.nodata) return std::nullopt;
  return with_element(operand.array.info().dtype, [&]<class Element>(Element) -> std::optional<Literal> {
    const std::optional<Element> marker = marker_as<Element>(*operand.nodata);
    if (!marker) return std::nullopt;
    const auto number = number_of(*marker);
    if constexpr (std::integral<decltype(number)>) return Literal{static_cast<double>(number), number};
    return Literal{static_cast<double>(number)};
  });
}

}  // namespace gpuc::calc
