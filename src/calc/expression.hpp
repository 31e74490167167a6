#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/dtype.hpp"
#include "base/limits.hpp"
#include "calc/integers.hpp"
#include "calc/operations.hpp"

namespace gpuc::calc {

/// A number in the text. Like Python's, it has no type of its own.
struct Literal {
  double real = 0;
  std::optional<Integer> whole = {};  ///< Nothing for a float, or for an integer that is too large to keep exactly.
};

struct InputIndex {
  std::size_t index;
};

struct Call {
  const Operation* operation;
  std::vector<std::size_t> arguments;  ///< Earlier nodes.
};

struct Node {
  std::variant<Literal, InputIndex, Call> what;
  Kind kind = Kind::Real;
};

/// No text of the user's is left in its nodes.
struct Expression {
  std::vector<Node> nodes;
  std::size_t result = 0;
  std::vector<std::string> inputs;  ///< Those that it uses.
  bool has_long_integers = false;   ///< Whole numbers are multiplied, or written out, beyond what f32 holds.
};

/// What a name stands for: an array of that type, or the text of a sub-expression.
using Names = std::map<std::string, std::variant<DType, std::string>, std::less<>>;

bool is_name(std::string_view text);

/// Python's grammar, with NumPy's functions. A mistake is a usage error that gives its column.
Expression parse_expression(std::string_view text, const Names& names);

}  // namespace gpuc::calc
