#include "calc/typing.hpp"

#include <cmath>

#include "array/element.hpp"
#include "base/fail.hpp"

namespace gpuc::calc {
namespace {

constexpr Bounds short_limits{INT32_MIN, INT32_MAX};
constexpr Integer exact_in_f32 = Integer{1} << 24;
constexpr Integer exact_in_f64 = Integer{1} << 53;

// NumPy needs f64 to hold it.
bool is_wide(DType dtype) { return size_of(dtype) >= 4 && dtype != DType::F32; }

Bounds bounds_of(DType dtype) {
  const std::size_t bits = dtype == DType::Bool ? 1 : 8 * size_of(dtype);
  const Integer count = Integer{1} << bits;
  return is_signed(dtype) ? Bounds{-count / 2, count / 2 - 1} : Bounds{0, count - 1};
}

// The last digit of its argument can change its result by a whole step.
bool is_discontinuous(const Operation& operation) {
  constexpr std::array<std::string_view, 8> names{"floor", "ceil", "trunc", "round", "sign", "//", "%", "fmod"};
  if (operation.rule == Operation::Rule::Truth) return gap_rule_of(operation) != GapRule::IsNan;
  return std::ranges::count(names, operation.name) > 0;
}

// For each node, whether it is such an operation or feeds one. Those must round exactly as NumPy does.
std::vector<bool> find_decisive_nodes(const Expression& expression) {
  std::vector<bool> decisive(expression.nodes.size());
  for (std::size_t i = decisive.size(); i-- > 0;) {
    const auto* call = std::get_if<Call>(&expression.nodes[i].what);
    if (!call) continue;
    if (is_discontinuous(*call->operation)) decisive[i] = true;
    for (const std::size_t argument : call->arguments) decisive[argument] = decisive[argument] || decisive[i];
    if (gap_rule_of(*call->operation) == GapRule::Chooses) decisive[call->arguments[0]] = true;
  }
  return decisive;
}

class Typer {
 public:
  // Floats are f64 if `gives_wide`, or if they are decisive, unless an array of f32 is beside them. If `widens`, even
  // then, unless they are decisive.
  Typer(Formula& formula, bool gives_wide, bool widens) : formula_(formula), gives_wide_(gives_wide), widens_(widens) {}

  void add_steps_for(const Expression& expression) {
    const std::vector<bool> decisive = find_decisive_nodes(expression);
    std::vector<Term> terms;
    for (const Node& node : expression.nodes) {
      if (const auto* literal = std::get_if<Literal>(&node.what)) {
        terms.push_back({*literal, node.kind != Kind::Real});
      } else if (const auto* input = std::get_if<InputIndex>(&node.what)) {
        terms.push_back(load(*input));
      } else {
        const Call& call = std::get<Call>(node.what);
        std::vector<Term> arguments;
        arguments.reserve(call.arguments.size());
        for (const std::size_t index : call.arguments) arguments.push_back(terms[index]);
        const Operation* operation = call.operation;
        if (const Integer ones = arguments[0].all_ones; operation->name == "~" && ones > 1) {
          arguments.insert(arguments.begin(), {Literal{static_cast<double>(ones), ones}, true});
          operation = find_operation("-");
        }
        terms.push_back(apply(*operation, arguments, decisive[terms.size()]));
      }
    }
    const Term& result = terms[expression.result];
    const std::size_t last = as(result, own_type(result));
    formula_.steps.resize(last + 1);
  }

 private:
  // A literal has no step until it is known what it stands beside.
  struct Term {
    std::optional<Literal> literal;
    bool is_whole = false;
    bool is_wide = false;  // An integer that comes from an array of 32 bits or more.
    std::size_t step = 0;
    Integer all_ones = 0;  // Of its type, if NumPy would have it unsigned.
  };

  std::size_t add(Step step) {
    formula_.steps.push_back(std::move(step));
    return formula_.steps.size() - 1;
  }

  Term load(InputIndex input) {
    const Operand& operand = formula_.operands[input.index];
    const ArrayInfo& info = operand.array.info();
    const Step step{input, type_for(info.dtype), is_float(info.dtype) ? Bounds() : bounds_of(info.dtype),
                    info.mask || marker_of(operand)};
    const bool is_unsigned = !is_float(info.dtype) && !is_signed(info.dtype);
    return {{}, !is_float(info.dtype), is_wide(info.dtype), add(step), is_unsigned ? step.bounds.most : 0};
  }

  Bounds bounds_of_term(const Term& term) const {
    if (!term.literal) return formula_.steps[term.step].bounds;
    const std::optional<Integer> value = term.literal->whole;
    if (!value || !Bounds{*value, *value}.lies_within(integer_limits))
      fail("the integer {:.6g} needs more than 64 bits; write it as a float, such as 2.0 ** 70", term.literal->real);
    return {*value, *value};
  }

  Type own_type(const Term& term) const {
    if (!term.literal) return formula_.steps[term.step].type;
    if (!term.is_whole) return gives_wide_ ? Type::F64 : Type::F32;
    return bounds_of_term(term).lies_within(short_limits) ? Type::Short : Type::Long;
  }

  std::size_t as(const Term& term, Type type) {
    if (term.literal) return add({*term.literal, type, is_whole(type) ? bounds_of_term(term) : Bounds()});
    if (own_type(term) == type) return term.step;
    Step converted = formula_.steps[term.step];
    converted.what = Step::Conversion{term.step};
    converted.type = type;
    return add(std::move(converted));
  }

  // As Python works on its own numbers.
  static Term fold(const Operation& operation, const IntegerOperation* on_integers, std::span<const Term> arguments) {
    Arguments reals{};
    IntegerOperation::Arguments wholes{};
    bool is_exact = on_integers != nullptr;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Literal& literal = *arguments[i].literal;
      reals.at(i) = literal.real;
      wholes.at(i) = literal.whole.value_or(literal.real != 0 ? 1 : 0);
      is_exact &= literal.whole || (i == 0 && gap_rule_of(operation) == GapRule::Chooses);
    }
    if (const std::optional<Integer> whole = is_exact ? on_integers->reference(wholes) : std::nullopt)
      return {Literal{static_cast<double>(*whole), whole}, true};
    if (!operation.reference) fail("'{}' gives more than 64 bits, or shifts by a negative count", operation.name);
    const double real = operation.reference(reals);
    if (operation.rule == Operation::Rule::Truth) return {Literal{real, real != 0 ? 1 : 0}, true};
    return {Literal{real}, on_integers != nullptr};
  }

  Type float_type(const Operation& operation, std::span<const Term> values, bool is_decisive) const {
    bool has_f32 = false;
    bool is_all_f32 = true;  // Each value is held exactly.
    for (const Term& term : values) {
      if (term.literal) {
        is_all_f32 &= static_cast<float>(term.literal->real) == term.literal->real;
        continue;
      }
      const bool is_long = term.is_whole && bounds_of_term(term).magnitude() > exact_in_f32;
      if (own_type(term) == Type::F64 || term.is_wide || (is_long && is_decisive)) return Type::F64;
      has_f32 |= !term.is_whole;
    }
    if (widens_ && !is_decisive) return Type::F64;
    if (has_f32 || (is_all_f32 && operation.rule == Operation::Rule::Truth)) return Type::F32;
    return is_decisive || gives_wide_ ? Type::F64 : Type::F32;
  }

  // Arithmetic on f16 is done in f32, so only a direct comparison sees the difference.
  void round_literal_beside_f16(std::span<Term> values) const {
    const bool has_f16 = std::ranges::any_of(values, [&](const Term& term) {
      const auto* input = term.literal ? nullptr : std::get_if<InputIndex>(&formula_.steps[term.step].what);
      return input && formula_.operands[input->index].array.info().dtype == DType::F16;
    });
    for (Term& term : values) {
      if (has_f16 && term.literal) term.literal->real = Half(term.literal->real).value();
    }
  }

  // Sets the step's bounds, and gives the type in which it is worked out.
  Type bound(Step& step, const IntegerOperation& operation, std::span<const Term> arguments) const {
    std::vector<Bounds> bounds;
    for (const Term& term : arguments) bounds.push_back(term.is_whole ? bounds_of_term(term) : Bounds{0, 1});
    const std::optional<Bounds> result = operation.bounds(bounds);
    step.bounds = bounds.emplace_back(result.value_or(integer_limits));
    step.may_overflow = !result;
    const bool is_short = std::ranges::all_of(bounds, [](const Bounds& one) { return one.lies_within(short_limits); });
    return is_short ? Type::Short : Type::Long;
  }

  Term apply(const Operation& operation, std::vector<Term> arguments, bool is_decisive) {
    const GapRule gap_rule = gap_rule_of(operation);
    const std::span<Term> values = std::span(arguments).subspan(gap_rule == GapRule::Chooses ? 1 : 0);
    const bool is_reciprocal = operation.name == "**" && values[1].literal && values[1].literal->real < 0;
    const bool all_are_whole = std::ranges::all_of(values, &Term::is_whole) && !is_reciprocal;
    const IntegerOperation* on_integers = all_are_whole ? find_integer_operation(operation.name) : nullptr;
    if (!on_integers && !operation.reference) fail_usage("'{}' needs whole numbers", operation.name);
    if (std::ranges::all_of(arguments, [](const Term& term) { return term.literal.has_value(); }))
      return fold(operation, on_integers, arguments);

    const bool is_test = operation.rule == Operation::Rule::Truth;
    if (is_test) round_literal_beside_f16(values);
    Step step;
    const Type type = on_integers ? bound(step, *on_integers, arguments) : float_type(operation, values, is_decisive);
    Step::Application application{&operation, on_integers, {}};
    if (gap_rule == GapRule::Chooses) application.arguments.push_back(as(arguments[0], own_type(arguments[0])));
    for (const Term& term : values) application.arguments.push_back(as(term, type));
    for (const std::size_t argument : application.arguments) {
      step.may_be_gap |= formula_.steps[argument].may_be_gap && gap_rule != GapRule::IsNan;
      step.may_overflow |= formula_.steps[argument].may_overflow;
    }
    step.what = std::move(application);
    step.type = is_test ? Type::Short : type;
    if (is_test) step.bounds = {0, 1};
    Term result{.is_whole = is_whole(step.type), .all_ones = is_test ? 1 : 0};
    if (on_integers && !is_test) {
      result.is_wide = std::ranges::any_of(values, &Term::is_wide);
      if (std::ranges::all_of(values, [](const Term& term) { return term.literal || term.all_ones > 0; }))
        result.all_ones = std::ranges::max(values, {}, &Term::all_ones).all_ones;
    }
    result.step = add(std::move(step));
    return result;
  }

  Formula& formula_;
  bool gives_wide_;
  bool widens_;
};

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

}  // namespace

TypedFormula assign_types(const Expression& expression, std::vector<Operand> operands, Shape shape,
                          std::optional<DType> dtype) {
  const bool has_wide_input =
      std::ranges::any_of(operands, [](const Operand& operand) { return is_wide(operand.array.info().dtype); });
  const bool is_long = expression.has_long_integers && expression.nodes[expression.result].kind == Kind::Whole;
  const bool has_float_input =
      std::ranges::any_of(operands, [](const Operand& operand) { return is_float(operand.array.info().dtype); });
  const bool is_extreme = !has_float_input && std::ranges::any_of(expression.nodes, is_extreme_literal);
  const DType usual = has_wide_input || is_long || is_extreme || operands.empty() ? DType::F64 : DType::F32;
  TypedFormula typed{{{}, std::move(operands), std::move(shape)}, dtype.value_or(usual)};
  Typer(typed.formula, is_wide(typed.dtype), dtype && is_wide(*dtype)).add_steps_for(expression);
  if (!dtype && is_whole(typed.formula.result().type)) typed.dtype = dtype_for_whole(typed.formula, usual);
  return typed;
}

}  // namespace gpuc::calc
