#pragma once

#include "calc/formula.hpp"

namespace gpuc::calc {

constexpr Bounds short_limits{INT32_MIN, INT32_MAX};
constexpr Integer exact_in_f32 = Integer{1} << 24;
constexpr Integer exact_in_f64 = Integer{1} << 53;

/// Whether NumPy needs f64 to hold it.
inline bool is_wide(DType dtype) { return size_of(dtype) >= 4 && dtype != DType::F32; }

Bounds bounds_of(DType dtype);

/// Turns an expression's nodes into a formula's steps. typer.cpp has the element-wise ones, and array_typer.cpp the
/// rest.
class Typer {
 public:
  struct Preferences {
    bool gives_wide = false;  ///< Integers become f64, unless an array of f32 is beside them.
    bool widens = false;      ///< All floats are f64, unless their rounding decides a comparison or the like.
    bool narrows = false;     ///< The mean of small integers is f32, though NumPy's is f64.
  };

  /// The formula has its operands, and must outlive this.
  Typer(Formula& formula, Preferences preferences) : formula_(formula), preferences_(preferences) {}

  void add_steps_for(const Expression& expression);

 private:
  /// A literal has no step until it is known what it stands beside.
  struct Term {
    std::optional<Literal> literal;
    bool is_whole = false;
    bool is_wide = false;  ///< An integer that comes from an array of 32 bits or more.
    std::size_t step = 0;
    Integer all_ones = 0;  ///< Of its type, if NumPy would have it unsigned.
  };

  std::size_t add(Step step);
  Term load(InputIndex input);
  Bounds bounds_of_term(const Term& term) const;
  Type own_type(const Term& term) const;
  std::size_t as(const Term& term, Type type);

  static Term fold(const Operation& operation, const IntegerOperation* on_integers, std::span<const Term> arguments);
  Type float_type(const Operation& operation, std::span<const Term> values, bool is_decisive) const;
  void round_literal_beside_f16(std::span<Term> values) const;
  Type bound(Step& step, const IntegerOperation& operation, std::span<const Term> arguments) const;
  Term apply(const Operation& operation, std::vector<Term> arguments, bool is_decisive);

  Term positions(std::size_t count);
  Term to_float(Term from, const Term& like, bool is_statistic);
  Term apply(const ArrayOperation& operation, const Node& node, const std::vector<Term>& terms);
  Term keeping_type(ArrayOperation operation, Term source, Shape shape);
  Term summing(const ArrayOperation& operation, const Term& source, std::size_t count, Shape shape);
  Term reshaped(const Term& source, const Shape& shape);
  Term product(const Product& product, const std::array<Term, 2>& operands, const Shape& shape);
  Term sum_of_products(std::size_t batch_axes, const std::array<Term, 2>& operands, const Shape& shape);

  Formula& formula_;
  Preferences preferences_;
};

}  // namespace gpuc::calc
