#include "calc/typer.hpp"

#include <cmath>

#include "array/element.hpp"
#include "base/fail.hpp"

namespace gpuc::calc {
namespace {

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
    if (const auto* operation = std::get_if<ArrayOperation>(&expression.nodes[i].what)) {
      for (const std::size_t argument : operation->arguments) decisive[argument] = decisive[argument] || decisive[i];
    }
    const auto* call = std::get_if<Call>(&expression.nodes[i].what);
    if (!call) continue;
    if (is_discontinuous(*call->operation)) decisive[i] = true;
    for (const std::size_t argument : call->arguments) decisive[argument] = decisive[argument] || decisive[i];
    if (gap_rule_of(*call->operation) == GapRule::Chooses) decisive[call->arguments[0]] = true;
  }
  return decisive;
}

}  // namespace

Bounds bounds_of(DType dtype) {
  const std::size_t bits = dtype == DType::Bool ? 1 : 8 * size_of(dtype);
  const Integer count = Integer{1} << bits;
  return is_signed(dtype) ? Bounds{-count / 2, count / 2 - 1} : Bounds{0, count - 1};
}

void Typer::add_steps_for(const Expression& expression) {
  const std::vector<bool> decisive = find_decisive_nodes(expression);
  std::vector<Term> terms;
  for (const Node& node : expression.nodes) {
    if (const auto* literal = std::get_if<Literal>(&node.what)) {
      terms.push_back({*literal, node.kind != Kind::Real});
    } else if (const auto* input = std::get_if<InputIndex>(&node.what)) {
      terms.push_back(load(*input));
    } else if (std::holds_alternative<Positions>(node.what)) {
      terms.push_back(positions(node.shape[0]));
    } else if (const auto* conversion = std::get_if<ToFloat>(&node.what)) {
      terms.push_back(to_float(terms[conversion->from], terms[conversion->like], conversion->is_statistic));
    } else if (const auto* on_arrays = std::get_if<ArrayOperation>(&node.what)) {
      terms.push_back(apply(*on_arrays, node, terms));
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

std::size_t Typer::add(Step step) {
  formula_.steps.push_back(std::move(step));
  return formula_.steps.size() - 1;
}

Typer::Term Typer::load(InputIndex input) {
  const Operand& operand = formula_.operands[input.index];
  const ArrayInfo& info = operand.array.info();
  const Step step{.what = input,
                  .type = type_for(info.dtype),
                  .bounds = is_float(info.dtype) ? Bounds() : bounds_of(info.dtype),
                  .may_be_gap = info.mask || marker_of(operand),
                  .shape = info.shape};
  const bool is_unsigned = !is_float(info.dtype) && !is_signed(info.dtype);
  return {{}, !is_float(info.dtype), is_wide(info.dtype), add(step), is_unsigned ? step.bounds.most : 0};
}

Bounds Typer::bounds_of_term(const Term& term) const {
  if (!term.literal) return formula_.steps[term.step].bounds;
  const std::optional<Integer> value = term.literal->whole;
  if (!value || !Bounds{*value, *value}.lies_within(integer_limits))
    fail("the integer {:.6g} needs more than 64 bits; write it as a float, such as 2.0 ** 70", term.literal->real);
  return {*value, *value};
}

Type Typer::own_type(const Term& term) const {
  if (!term.literal) return formula_.steps[term.step].type;
  if (!term.is_whole) return preferences_.gives_wide ? Type::F64 : Type::F32;
  return bounds_of_term(term).lies_within(short_limits) ? Type::Short : Type::Long;
}

std::size_t Typer::as(const Term& term, Type type) {
  if (term.literal)
    return add({*term.literal, type, is_whole(type) ? bounds_of_term(term) : Bounds(), term.literal->is_gap});
  if (own_type(term) == type) return term.step;
  Step converted = formula_.steps[term.step];
  converted.what = Step::Conversion{term.step};
  converted.type = type;
  return add(std::move(converted));
}

// As Python works on its own numbers.
Typer::Term Typer::fold(const Operation& operation, const IntegerOperation* on_integers,
                        std::span<const Term> arguments) {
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

Type Typer::float_type(const Operation& operation, std::span<const Term> values, bool is_decisive) const {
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
  if (preferences_.widens && !is_decisive) return Type::F64;
  if (has_f32 || (is_all_f32 && operation.rule == Operation::Rule::Truth)) return Type::F32;
  return is_decisive || preferences_.gives_wide ? Type::F64 : Type::F32;
}

// Arithmetic on f16 is done in f32, so only a direct comparison sees the difference.
void Typer::round_literal_beside_f16(std::span<Term> values) const {
  const bool has_f16 = std::ranges::any_of(values, [&](const Term& term) {
    if (term.literal) return false;
    const Step* step = &formula_.steps[term.step];
    while (step->as<View>()) step = &formula_.steps[step->argument()];
    const auto* input = std::get_if<InputIndex>(&step->what);
    return input && formula_.operands[input->index].array.info().dtype == DType::F16;
  });
  for (Term& term : values) {
    if (has_f16 && term.literal) term.literal->real = Half(term.literal->real).value();
  }
}

// Sets the step's bounds, and gives the type in which it is worked out.
Type Typer::bound(Step& step, const IntegerOperation& operation, std::span<const Term> arguments) const {
  std::vector<Bounds> bounds;
  for (const Term& term : arguments) bounds.push_back(term.is_whole ? bounds_of_term(term) : Bounds{0, 1});
  const std::optional<Bounds> result = operation.bounds(bounds);
  step.bounds = bounds.emplace_back(result.value_or(integer_limits));
  step.may_overflow = !result;
  const bool is_short = std::ranges::all_of(bounds, [](const Bounds& one) { return one.lies_within(short_limits); });
  return is_short ? Type::Short : Type::Long;
}

Typer::Term Typer::apply(const Operation& operation, std::vector<Term> arguments, bool is_decisive) {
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
    step.shape = broadcast_shapes(step.shape, formula_.steps[argument].shape).value();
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

}  // namespace gpuc::calc
