#pragma once

#include <array>
#include <span>
#include <string_view>

namespace gpuc::calc {

/// What a value is known to be.
enum class Kind { Truth, Whole, Real };

using Arguments = std::array<double, 3>;

/// An operator or a function, in the form that it takes for floats. See also IntegerOperation.
struct Operation {
  /// How the result's kind follows from the arguments'.
  enum class Rule {
    Real,
    Truth,
    Picks,  ///< The widest of them.
    Adds,   ///< The same, but at least Whole.
    Grows,  ///< As Adds, and a whole result may need many more digits.
    Bits,   ///< As Picks, and none may be Real.
  };

  std::string_view name;
  std::size_t arity;
  Rule rule;
  std::string_view glsl = {};  ///< With {0}, {1} and {2} for the arguments, which are all floats or all doubles.
  double (*reference)(const Arguments&) = nullptr;  ///< Null for those that take only integers.
};

/// How an operation treats a gap among its arguments.
enum class GapRule {
  Spreads,
  Chooses,  ///< where(): only the condition and the chosen branch count.
  Skips,    ///< fmin() and fmax() give the other argument.
  IsNan,    ///< It answers as it would for NaN.
};
GapRule gap_rule_of(const Operation& operation);

/// Null if there is none. NumPy's other names are known too.
const Operation* find_operation(std::string_view name);

}  // namespace gpuc::calc
