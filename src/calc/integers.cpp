#include "calc/integers.hpp"

#include <vector>

namespace gpuc::calc {
namespace {

using Exact = std::optional<Integer>;
using I = const IntegerOperation::Arguments&;

Exact sum_of(Integer a, Integer b) { return __builtin_add_overflow(a, b, &a) ? Exact() : a; }
Exact difference_of(Integer a, Integer b) { return __builtin_sub_overflow(a, b, &a) ? Exact() : a; }
Exact product_of(Integer a, Integer b) { return __builtin_mul_overflow(a, b, &a) ? Exact() : a; }

Exact truncated_remainder(I a) { return a[1] == 0 || a[1] == -1 ? 0 : a[0] % a[1]; }

Exact floored_remainder(I a) {
  const Integer rest = *truncated_remainder(a);
  return rest != 0 && (rest < 0) != (a[1] < 0) ? rest + a[1] : rest;
}

Exact floored_quotient(I a) {
  if (a[1] == 0 || a[1] == -1) return product_of(a[0], a[1]);
  return a[0] / a[1] - (floored_remainder(a) == truncated_remainder(a) ? 0 : 1);
}

Exact integer_power(I a) {
  if (a[1] < 0) return std::nullopt;
  if (a[1] == 0) return 1;
  if (a[0] >= -1 && a[0] <= 1) return a[1] % 2 == 1 ? a[0] : a[0] * a[0];
  Exact result = 1;
  for (Integer i = 0; result && i < a[1]; ++i) result = product_of(*result, a[0]);
  return result;
}

Exact shifted_left(I a) {
  if (a[1] < 0) return std::nullopt;
  const Exact factor = a[0] == 0 ? 0 : integer_power({2, a[1]});
  return factor ? product_of(a[0], *factor) : factor;
}

Exact unchanged_integer(I a) { return a[0]; }
Exact lesser_integer(I a) { return std::min(a[0], a[1]); }
Exact greater_integer(I a) { return std::max(a[0], a[1]); }

constexpr auto integer_operations = std::to_array<IntegerOperation>({
    {"+", "whole_add({0}, {1})", [](I a) { return sum_of(a[0], a[1]); }},
    {"-", "whole_subtract({0}, {1})", [](I a) { return difference_of(a[0], a[1]); }},
    {"*", "whole_multiply({0}, {1})", [](I a) { return product_of(a[0], a[1]); }},
    {"//", "whole_floor_divide({0}, {1})", floored_quotient},
    {"%", "whole_mod({0}, {1})", floored_remainder},
    {"fmod", "whole_fmod({0}, {1})", truncated_remainder},
    {"**", "whole_power({0}, {1})", integer_power},
    {"square", "whole_multiply({0}, {0})", [](I a) { return product_of(a[0], a[0]); }},
    {"negative", "whole_negate({0})", [](I a) { return difference_of(0, a[0]); }},
    {"abs", "whole_abs({0})", [](I a) { return a[0] < 0 ? difference_of(0, a[0]) : a[0]; }},
    {"sign", "whole_sign({0})", [](I a) -> Exact { return std::clamp<Integer>(a[0], -1, 1); }},
    {"<", "int(whole_less({0}, {1}))", [](I a) -> Exact { return a[0] < a[1]; }},
    {"<=", "int(!whole_less({1}, {0}))", [](I a) -> Exact { return a[0] <= a[1]; }},
    {">", "int(whole_less({1}, {0}))", [](I a) -> Exact { return a[0] > a[1]; }},
    {">=", "int(!whole_less({0}, {1}))", [](I a) -> Exact { return a[0] >= a[1]; }},
    {"==", "int({0} == {1})", [](I a) -> Exact { return a[0] == a[1]; }},
    {"!=", "int({0} != {1})", [](I a) -> Exact { return a[0] != a[1]; }},
    {"&", "whole_checked({0} & {1})", [](I a) -> Exact { return a[0] & a[1]; }},
    {"|", "whole_checked({0} | {1})", [](I a) -> Exact { return a[0] | a[1]; }},
    {"^", "whole_checked({0} ^ {1})", [](I a) -> Exact { return a[0] ^ a[1]; }},
    {"~", "whole_checked(~{0})", [](I a) -> Exact { return ~a[0]; }},
    {"<<", "whole_shift_left({0}, {1})", shifted_left},
    {">>", "whole_shift_right({0}, {1})",
     [](I a) { return a[1] < 0 ? Exact() : a[0] >> std::min<Integer>(a[1], 127); }},
    {"and", "int(truth({0}) && truth({1}))", [](I a) -> Exact { return a[0] != 0 && a[1] != 0; }},
    {"or", "int(truth({0}) || truth({1}))", [](I a) -> Exact { return a[0] != 0 || a[1] != 0; }},
    {"logical_xor", "int(truth({0}) != truth({1}))", [](I a) -> Exact { return (a[0] != 0) != (a[1] != 0); }},
    {"not", "int(!truth({0}))", [](I a) -> Exact { return a[0] == 0; }},
    {"where", "truth({0}) ? {1} : {2}", [](I a) -> Exact { return a[0] != 0 ? a[1] : a[2]; }},
    {"minimum", "whole_min({0}, {1})", lesser_integer},
    {"maximum", "whole_max({0}, {1})", greater_integer},
    {"fmin", "whole_min({0}, {1})", lesser_integer},
    {"fmax", "whole_max({0}, {1})", greater_integer},
    {"clip", "whole_min(whole_max({0}, {1}), {2})", [](I a) -> Exact { return std::min(std::max(a[0], a[1]), a[2]); }},
    {"floor", "{0}", unchanged_integer},
    {"ceil", "{0}", unchanged_integer},
    {"trunc", "{0}", unchanged_integer},
    {"round", "{0}", unchanged_integer},
    {"isnan", "0", [](I) -> Exact { return 0; }},
    {"isinf", "0", [](I) -> Exact { return 0; }},
    {"isfinite", "1", [](I) -> Exact { return 1; }},
});

// The ends, and the values near zero at which a function may turn.
std::vector<Integer> critical_points_of(const Bounds& bounds) {
  std::vector<Integer> values{bounds.least, bounds.most, bounds.most - 1, -1, 0, 1};
  std::erase_if(values, [&](Integer value) { return value < bounds.least || value > bounds.most; });
  return values;
}

Bounds bounds_of_bits(std::string_view name, const Bounds& a, const Bounds& b) {
  if (name == "&" && (a.least >= 0 || b.least >= 0)) {
    const auto limit = [](const Bounds& side) { return side.least >= 0 ? side.most : integer_limits.most; };
    return {0, std::min(limit(a), limit(b))};
  }
  Integer ones = 0;
  while (ones < std::max({a.most, b.most, ~a.least, ~b.least})) ones = 2 * ones + 1;
  return {a.least >= 0 && b.least >= 0 ? 0 : ~ones, ones};
}

// For the operations whose extremes lie at their arguments' critical points.
std::optional<Bounds> bounds_at_critical_points(const IntegerOperation& operation, std::span<const Bounds> arguments) {
  std::array<std::vector<Integer>, 3> values{{{0}, {0}, {0}}};
  std::ranges::transform(arguments, values.begin(), critical_points_of);
  std::optional<Bounds> bounds;
  for (const Integer a : values[0]) {
    for (const Integer b : values[1]) {
      for (const Integer c : values[2]) {
        const Exact result = operation.reference({a, b, c});
        if (!result) return std::nullopt;
        bounds = bounds ? Bounds{std::min(bounds->least, *result), std::max(bounds->most, *result)}
                        : Bounds{*result, *result};
      }
    }
  }
  return bounds;
}

}  // namespace

std::optional<Bounds> IntegerOperation::bounds(std::span<const Bounds> arguments) const {
  std::optional<Bounds> result;
  if (name == "&" || name == "|" || name == "^") {
    result = bounds_of_bits(name, arguments[0], arguments[1]);
  } else if (name == "%") {
    result = {std::min<Integer>(arguments[1].least, 0), std::max<Integer>(arguments[1].most, 0)};
  } else if (name == "fmod") {
    const Integer limit = arguments[1].magnitude();
    result = {std::clamp<Integer>(arguments[0].least, -limit, 0), std::clamp<Integer>(arguments[0].most, 0, limit)};
  } else {
    result = bounds_at_critical_points(*this, arguments);
  }
  return result && result->lies_within(integer_limits) ? result : std::nullopt;
}

const IntegerOperation* find_integer_operation(std::string_view name) {
  const auto* found = std::ranges::find(integer_operations, name, &IntegerOperation::name);
  return found == integer_operations.end() ? nullptr : found;
}

}  // namespace gpuc::calc
