#include "calc/formula.hpp"

#include "array/marker.hpp"

namespace gpuc::calc {

bool Formula::needs_f64() const { return std::ranges::count(steps, Type::F64, &Step::type) > 0; }

Formula Formula::converted_to(Type type) const {
  Formula converted = *this;
  if (type == result().type) return converted;
  Step& step = converted.steps.emplace_back(result());
  step.what = Step::Conversion{steps.size() - 1};
  step.type = type;
  step.splits_itself = false;
  return converted;
}

Type type_for(DType dtype) {
  if (is_float(dtype)) return dtype == DType::F64 ? Type::F64 : Type::F32;
  return size_of(dtype) < 4 || dtype == DType::I32 ? Type::Short : Type::Long;
}

DType stored_dtype(Type type) {
  return std::array{DType::I32, DType::I64, DType::F32, DType::F64}.at(static_cast<std::size_t>(type));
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
