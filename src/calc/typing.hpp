#pragma once

#include "calc/formula.hpp"

namespace gpuc::calc {

struct TypedFormula {
  Formula formula;
  DType dtype;  ///< Of the result as it is to be stored.
};

/// Gives each step NumPy's type, as docs/calc.md describes, and works out what is constant. There is an operand for
/// each of the expression's inputs. `dtype` is what the user asked for.
TypedFormula assign_types(const Expression& expression, std::vector<Operand> operands, std::optional<DType> dtype = {});

}  // namespace gpuc::calc
