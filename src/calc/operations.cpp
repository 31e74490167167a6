#include "calc/operations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/names.hpp"

namespace gpuc::calc {
namespace {

using enum Operation::Rule;
using A = const Arguments&;

double number(bool truth) { return truth ? 1 : 0; }
double least(double a, double b) { return std::isnan(a) || a < b ? a : b; }
double most(double a, double b) { return std::isnan(a) || a > b ? a : b; }

double modulo(A a) {
  const double rest = std::fmod(a[0], a[1]);
  return rest != 0 && (rest < 0) != (a[1] < 0) ? rest + a[1] : rest;
}

double floor_divide(A a) {
  const double rest = std::fmod(a[0], a[1]);
  return a[1] == 0 ? a[0] / a[1] : std::nearbyint((a[0] - rest) / a[1]) - number(rest != 0 && (rest < 0) != (a[1] < 0));
}

constexpr auto operations = std::to_array<Operation>({
    {"+", 2, Adds, "{0} + {1}", [](A a) { return a[0] + a[1]; }},
    {"-", 2, Adds, "{0} - {1}", [](A a) { return a[0] - a[1]; }},
    {"*", 2, Grows, "{0} * {1}", [](A a) { return a[0] * a[1]; }},
    {"/", 2, Real, "safe_divide({0}, {1})", [](A a) { return a[0] / a[1]; }},
    {"//", 2, Adds, "safe_floor_divide({0}, {1})", floor_divide},
    {"%", 2, Adds, "safe_mod({0}, {1})", modulo},
    {"**", 2, Grows, "safe_pow({0}, {1})", [](A a) { return std::pow(a[0], a[1]); }},
    {"negative", 1, Adds, "-{0}", [](A a) { return -a[0]; }},
    {"<", 2, Truth, "int({0} < {1})", [](A a) { return number(a[0] < a[1]); }},
    {"<=", 2, Truth, "int({0} <= {1})", [](A a) { return number(a[0] <= a[1]); }},
    {">", 2, Truth, "int({0} > {1})", [](A a) { return number(a[0] > a[1]); }},
    {">=", 2, Truth, "int({0} >= {1})", [](A a) { return number(a[0] >= a[1]); }},
    {"==", 2, Truth, "int({0} == {1})", [](A a) { return number(a[0] == a[1]); }},
    {"!=", 2, Truth, "1 - int({0} == {1})", [](A a) { return number(a[0] != a[1]); }},
    {"&", 2, Bits},
    {"|", 2, Bits},
    {"^", 2, Bits},
    {"~", 1, Bits},
    {"<<", 2, Bits},
    {">>", 2, Bits},
    {"and", 2, Truth, "int(truth({0}) && truth({1}))", [](A a) { return number(a[0] != 0 && a[1] != 0); }},
    {"or", 2, Truth, "int(truth({0}) || truth({1}))", [](A a) { return number(a[0] != 0 || a[1] != 0); }},
    {"logical_xor", 2, Truth, "int(truth({0}) != truth({1}))", [](A a) { return number((a[0] != 0) != (a[1] != 0)); }},
    {"not", 1, Truth, "int(!truth({0}))", [](A a) { return number(a[0] == 0); }},
    {"where", 3, Picks, "truth({0}) ? {1} : {2}", [](A a) { return a[0] != 0 ? a[1] : a[2]; }},
    {"minimum", 2, Picks, "safe_min({0}, {1})", [](A a) { return least(a[0], a[1]); }},
    {"maximum", 2, Picks, "safe_max({0}, {1})", [](A a) { return most(a[0], a[1]); }},
    {"fmin", 2, Picks, "is_nan({0}) ? {1} : is_nan({1}) ? {0} : min({0}, {1})",
     [](A a) { return std::fmin(a[0], a[1]); }},
    {"fmax", 2, Picks, "is_nan({0}) ? {1} : is_nan({1}) ? {0} : max({0}, {1})",
     [](A a) { return std::fmax(a[0], a[1]); }},
    {"clip", 3, Picks, "safe_min(safe_max({0}, {1}), {2})", [](A a) { return least(most(a[0], a[1]), a[2]); }},
    {"abs", 1, Picks, "abs({0})", [](A a) { return std::abs(a[0]); }},
    {"sign", 1, Picks, "safe_sign({0})",
     [](A a) { return std::isnan(a[0]) ? a[0] : number(a[0] > 0) - number(a[0] < 0); }},
    {"copysign", 2, Real, "copy_sign({0}, {1})", [](A a) { return std::copysign(a[0], a[1]); }},
    {"floor", 1, Picks, "floor({0})", [](A a) { return std::floor(a[0]); }},
    {"ceil", 1, Picks, "ceil({0})", [](A a) { return std::ceil(a[0]); }},
    {"trunc", 1, Picks, "safe_trunc({0})", [](A a) { return std::trunc(a[0]); }},
    {"round", 1, Picks, "safe_round({0})", [](A a) { return std::nearbyint(a[0]); }},
    {"fmod", 2, Adds, "safe_fmod({0}, {1})", [](A a) { return std::fmod(a[0], a[1]); }},
    {"square", 1, Grows, "{0} * {0}", [](A a) { return a[0] * a[0]; }},
    {"sqrt", 1, Real, "safe_sqrt({0})", [](A a) { return std::sqrt(a[0]); }},
    {"cbrt", 1, Real, "safe_cbrt({0})", [](A a) { return std::cbrt(a[0]); }},
    {"hypot", 2, Real, "safe_hypot({0}, {1})", [](A a) { return std::hypot(a[0], a[1]); }},
    {"exp", 1, Real, "safe_exp({0})", [](A a) { return std::exp(a[0]); }},
    {"exp2", 1, Real, "safe_exp2({0})", [](A a) { return std::exp2(a[0]); }},
    {"expm1", 1, Real, "safe_expm1({0})", [](A a) { return std::expm1(a[0]); }},
    {"log", 1, Real, "safe_log({0})", [](A a) { return std::log(a[0]); }},
    {"log2", 1, Real, "safe_log2({0})", [](A a) { return std::log2(a[0]); }},
    {"log10", 1, Real, "safe_log10({0})", [](A a) { return std::log10(a[0]); }},
    {"log1p", 1, Real, "safe_log1p({0})", [](A a) { return std::log1p(a[0]); }},
    {"sin", 1, Real, "safe_sin({0})", [](A a) { return std::sin(a[0]); }},
    {"cos", 1, Real, "safe_cos({0})", [](A a) { return std::cos(a[0]); }},
    {"tan", 1, Real, "safe_tan({0})", [](A a) { return std::tan(a[0]); }},
    {"arcsin", 1, Real, "safe_asin({0})", [](A a) { return std::asin(a[0]); }},
    {"arccos", 1, Real, "safe_acos({0})", [](A a) { return std::acos(a[0]); }},
    {"arctan", 1, Real, "safe_atan({0})", [](A a) { return std::atan(a[0]); }},
    {"arctan2", 2, Real, "safe_atan2({0}, {1})", [](A a) { return std::atan2(a[0], a[1]); }},
    {"sinh", 1, Real, "safe_sinh({0})", [](A a) { return std::sinh(a[0]); }},
    {"cosh", 1, Real, "safe_cosh({0})", [](A a) { return std::cosh(a[0]); }},
    {"tanh", 1, Real, "safe_tanh({0})", [](A a) { return std::tanh(a[0]); }},
    {"arcsinh", 1, Real, "safe_asinh({0})", [](A a) { return std::asinh(a[0]); }},
    {"arccosh", 1, Real, "safe_acosh({0})", [](A a) { return std::acosh(a[0]); }},
    {"arctanh", 1, Real, "safe_atanh({0})", [](A a) { return std::atanh(a[0]); }},
    {"erf", 1, Real, "safe_erf({0})", [](A a) { return std::erf(a[0]); }},
    {"degrees", 1, Real, "to_degrees({0})", [](A a) { return a[0] * (180 / std::numbers::pi); }},
    {"radians", 1, Real, "to_radians({0})", [](A a) { return a[0] * (std::numbers::pi / 180); }},
    {"isnan", 1, Truth, "int(is_nan({0}))", [](A a) { return number(std::isnan(a[0])); }},
    {"isinf", 1, Truth, "int(!is_finite({0}) && !is_nan({0}))", [](A a) { return number(std::isinf(a[0])); }},
    {"isfinite", 1, Truth, "int(is_finite({0}))", [](A a) { return number(std::isfinite(a[0])); }},
});

constexpr auto other_names = std::to_array<Named<std::string_view>>(
    {{"add", "+"},           {"subtract", "-"},      {"multiply", "*"},    {"divide", "/"},
     {"floor_divide", "//"}, {"mod", "%"},           {"remainder", "%"},   {"power", "**"},
     {"pow", "**"},          {"logical_and", "and"}, {"logical_or", "or"}, {"logical_not", "not"},
     {"bitwise_and", "&"},   {"bitwise_or", "|"},    {"bitwise_xor", "^"}, {"min", "minimum"},
     {"max", "maximum"},     {"absolute", "abs"},    {"fabs", "abs"},      {"rint", "round"},
     {"asin", "arcsin"},     {"acos", "arccos"},     {"atan", "arctan"},   {"atan2", "arctan2"},
     {"asinh", "arcsinh"},   {"acosh", "arccosh"},   {"atanh", "arctanh"}, {"rad2deg", "degrees"},
     {"deg2rad", "radians"}});

}  // namespace

GapRule gap_rule_of(const Operation& operation) {
  if (operation.name == "where") return GapRule::Chooses;
  if (operation.name == "fmin" || operation.name == "fmax") return GapRule::Skips;
  const bool is_test = operation.name == "isnan" || operation.name == "isfinite" || operation.name == "isinf";
  return is_test ? GapRule::IsNan : GapRule::Spreads;
}

const Operation* find_operation(std::string_view name) {
  const auto* found = std::ranges::find(operations, value_named(other_names, name).value_or(name), &Operation::name);
  return found == operations.end() ? nullptr : found;
}

}  // namespace gpuc::calc
