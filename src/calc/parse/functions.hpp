#pragma once

#include <span>

#include "calc/parse/builder.hpp"

// The functions of an expression that take options, or work on more than one cell.

namespace gpuc::calc {

/// What stands in a call's brackets: a node, None, or a list or tuple of nodes.
struct Argument {
  std::optional<Builder::Id> node = {};
  std::optional<std::vector<Builder::Id>> items = {};
  std::string keyword = {};
};

/// The value of a node that is a whole constant. `what` names it in the usage error that is thrown otherwise.
std::ptrdiff_t constant_integer(const Builder& builder, Builder::Id node, std::string_view what);

/// A call's arguments, by the names of the function's parameters. A mistake in one is a usage error.
class Parameters {
 public:
  /// `names` are separated by spaces.
  Parameters(Builder& builder, std::string_view function, std::string_view names, std::vector<Argument> arguments);

  Builder& builder() const { return builder_; }
  std::string_view function() const { return function_; }

  /// False for None too.
  bool has(std::string_view name) const;
  /// A list counts as an array.
  Builder::Id array(std::string_view name) const;
  /// Null unless it is a list.
  const std::vector<Builder::Id>* list(std::string_view name) const;

  /// These take constants. With no `otherwise`, the argument must be there.
  double number(std::string_view name, std::optional<double> otherwise = {}) const;
  std::ptrdiff_t integer(std::string_view name, std::optional<std::ptrdiff_t> otherwise = {}) const;
  /// One, or a list of them.
  std::vector<double> numbers(std::string_view name) const;
  std::vector<std::ptrdiff_t> integers(std::string_view name) const;

 private:
  const Argument& require(std::string_view name) const;
  std::vector<Builder::Id> nodes(std::string_view name) const;

  Builder& builder_;
  std::string_view function_;
  std::map<std::string, Argument, std::less<>> arguments_;
};

struct Function {
  std::string_view name;
  std::string_view parameters;
  Builder::Id (*build)(const Parameters&);
};

std::span<const Function> reduction_functions();
std::span<const Function> neighbourhood_functions();

/// Null if there is none.
const Function* find_function(std::string_view name);

/// Over these axes, which stay, with a length of 1.
Builder::Id reduce(Builder& builder, Builder::Id node, Combiner combiner, const std::vector<std::size_t>& axes,
                   bool skips_missing = false);

}  // namespace gpuc::calc
