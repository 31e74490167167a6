#include "calc/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "base/names.hpp"
#include "base/text.hpp"
#include "calc/tokens.hpp"

namespace gpuc::calc {
namespace {

// How tightly each binds.
enum Level : int { Choice, Or, And, Not, Comparison, BitOr, BitXor, BitAnd, Shift, Sum, Product, Unary, Power };

constexpr auto binary_levels = std::to_array<Named<Level>>(
    {{"or", Or},         {"and", And},       {"<", Comparison},  {"<=", Comparison}, {">", Comparison},
     {">=", Comparison}, {"==", Comparison}, {"!=", Comparison}, {"|", BitOr},       {"^", BitXor},
     {"&", BitAnd},      {"<<", Shift},      {">>", Shift},      {"+", Sum},         {"-", Sum},
     {"*", Product},     {"/", Product},     {"//", Product},    {"%", Product},     {"**", Power}});

constexpr auto named_constants = std::to_array<Named<double>>({{"pi", std::numbers::pi},
                                                               {"e", std::numbers::e},
                                                               {"nan", std::numeric_limits<double>::quiet_NaN()},
                                                               {"inf", std::numeric_limits<double>::infinity()}});

std::string_view without_module(std::string_view name) {
  for (const std::string_view module : {"np.", "numpy.", "math."}) {
    if (name.starts_with(module)) return name.substr(module.size());
  }
  return name;
}

// NOLINTBEGIN(misc-no-recursion): expressions nest, as deep as max_expression_depth.
class Parser {
 public:
  explicit Parser(const Names& names) : names_(names) {}

  Expression parse(std::string_view text) && {
    expression_.result = whole_text(text, "the expression");
    return std::move(expression_);
  }

 private:
  std::size_t whole_text(std::string_view text, std::string title) {
    Tokens tokens(text, std::move(title));
    const std::size_t node = at_level(tokens, Choice);
    if (tokens.peek().type != Token::Type::End) tokens.expected("an operator");
    return node;
  }

  std::size_t at_level(Tokens& tokens, int least) {
    if (++depth_ > max_expression_depth)
      tokens.refuse(tokens.peek(), fmt::format("it is nested more than {} deep", max_expression_depth));
    std::size_t left = operand(tokens);
    for (bool compared = false;;) {
      const std::optional<Level> level = value_named(binary_levels, tokens.peek().text);
      if (!level || *level < least) break;
      const Token sign = tokens.take();
      if (*level == Comparison && std::exchange(compared, true))
        tokens.refuse(sign, "comparisons do not chain; write (a < b) & (b < c)");
      left = call(tokens, sign, sign.text, {left, at_level(tokens, *level == Power ? Unary : *level + 1)});
    }
    if (const Token word = tokens.peek(); least == Choice && tokens.take_if("if")) {
      const std::size_t condition = at_level(tokens, Or);
      if (!tokens.take_if("else")) tokens.expected("'else'");
      left = call(tokens, word, "where", {condition, left, at_level(tokens, Choice)});
    }
    --depth_;
    return left;
  }

  std::size_t operand(Tokens& tokens) {
    const Token token = tokens.peek();
    if (tokens.take_if("+")) return at_level(tokens, Unary);
    if (tokens.take_if("not")) return call(tokens, token, "not", {at_level(tokens, Not)});
    if (tokens.take_if("-") || tokens.take_if("~")) {
      const bool is_literal = tokens.peek().type == Token::Type::Number;
      const std::size_t node = at_level(tokens, Unary);
      auto* number = std::get_if<Literal>(&expression_.nodes[node].what);
      if (token.text == "~")
        return call(tokens, token, expression_.nodes[node].kind == Kind::Truth ? "not" : "~", {node});
      if (!is_literal || !number) return call(tokens, token, "negative", {node});
      number->real = -number->real;  // The sign is data too.
      if (number->whole) number->whole = -*number->whole;
      return node;
    }
    if (tokens.take_if("(")) {
      const std::size_t node = at_level(tokens, Choice);
      if (!tokens.take_if(")")) tokens.expected("')'");
      return node;
    }
    if (token.type != Token::Type::Number && token.type != Token::Type::Name) tokens.expected("a value");
    tokens.take();
    if (token.type == Token::Type::Number) return literal(tokens, token);
    return tokens.take_if("(") ? function(tokens, token) : named(tokens, token);
  }

  std::size_t literal(const Tokens& tokens, const Token& token) {
    std::string digits(token.text);
    std::erase(digits, '_');
    const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
    std::uint64_t whole = 0;
    const auto [end, problem] =
        std::from_chars(digits.data() + (base == 10 ? 0 : 2), digits.data() + digits.size(), whole, base);
    const bool is_whole = problem == std::errc() && end == digits.data() + digits.size();
    const std::optional<double> number = is_whole ? static_cast<double>(whole) : parse_number(digits);
    if (!number) tokens.refuse(token, fmt::format("'{}' is not a number", token.text));
    if (is_whole) {
      expression_.has_long_integers |= whole > 1 << 24;
      return add(tokens, token, {Literal{*number, whole}, Kind::Whole});
    }
    const bool is_huge_integer = digits.find_first_not_of("0123456789") == std::string::npos;
    return add(tokens, token, {Literal{*number}, is_huge_integer ? Kind::Whole : Kind::Real});
  }

  std::size_t function(Tokens& tokens, const Token& name) {
    std::vector<std::size_t> arguments;
    while (!tokens.take_if(")")) {
      arguments.push_back(at_level(tokens, Choice));
      if (tokens.peek().text != ")" && !tokens.take_if(",")) tokens.expected("',' or ')'");
    }
    return call(tokens, name, without_module(name.text), std::move(arguments));
  }

  std::size_t named(const Tokens& tokens, const Token& token) {
    const std::string name(token.text);
    const auto meaning = names_.find(name);
    if (meaning == names_.end()) {
      if (name == "True") return add(tokens, token, {Literal{1, 1}, Kind::Truth});
      if (name == "False") return add(tokens, token, {Literal{0, 0}, Kind::Truth});
      if (const auto number = value_named(named_constants, without_module(name)))
        return add(tokens, token, {Literal{*number}});
      std::vector<std::string> known;
      for (const auto& [other, ignored] : names_) known.push_back(other);
      tokens.refuse(token,
                    fmt::format("'{}' is not known; {}", name,
                                known.empty() ? "give it as " + name + "=FILE" : "the names are " + join(known, ", ")));
    }
    const auto [seen, is_new] = nodes_of_names_.try_emplace(name);
    if (!is_new && !seen->second) tokens.refuse(token, fmt::format("'{}' is defined by itself", name));
    if (!is_new) return *seen->second;
    if (const auto* text = std::get_if<std::string>(&meaning->second))
      return seen->second.emplace(whole_text(*text, "'" + name + "'"));
    const DType dtype = std::get<DType>(meaning->second);
    expression_.inputs.push_back(name);
    const Kind kind = is_float(dtype) ? Kind::Real : dtype == DType::Bool ? Kind::Truth : Kind::Whole;
    return seen->second.emplace(add(tokens, token, {InputIndex{expression_.inputs.size() - 1}, kind}));
  }

  std::size_t call(const Tokens& tokens, const Token& token, std::string_view name,
                   std::vector<std::size_t> arguments) {
    using enum Operation::Rule;
    const Operation* operation = find_operation(name);
    if (!operation) tokens.refuse(token, fmt::format("there is no function '{}'; see 'man gpuc-calc'", token.text));
    if (arguments.size() != operation->arity)
      tokens.refuse(token, fmt::format("{} takes {} argument{}, not {}", token.text, operation->arity,
                                       operation->arity == 1 ? "" : "s", arguments.size()));
    Kind kind = operation->rule == Adds || operation->rule == Grows || name == "<<" ? Kind::Whole : Kind::Truth;
    for (const std::size_t argument : std::span(arguments).subspan(name == "where" ? 1 : 0))
      kind = std::max(kind, expression_.nodes[argument].kind);
    if (operation->rule == Bits && kind == Kind::Real) {
      const std::string_view advice =
          name == "^" ? "a power is **" : "put comparisons in parentheses, or convert an input with --dtype";
      tokens.refuse(token, fmt::format("'{}' needs whole numbers or conditions, not floats or a table's cells; {}",
                                       token.text, advice));
    }
    if (operation->rule == Real || operation->rule == Truth) kind = operation->rule == Real ? Kind::Real : Kind::Truth;
    expression_.has_long_integers |= kind == Kind::Whole && (operation->rule == Grows || name == "<<");
    return add(tokens, token, {Call{operation, std::move(arguments)}, kind});
  }

  std::size_t add(const Tokens& tokens, const Token& token, Node node) {
    if (expression_.nodes.size() == max_expression_nodes)
      tokens.refuse(token, fmt::format("it has more than {} values and operations", max_expression_nodes));
    expression_.nodes.push_back(std::move(node));
    return expression_.nodes.size() - 1;
  }

  const Names& names_;
  Expression expression_;
  std::map<std::string, std::optional<std::size_t>> nodes_of_names_;  // Empty while one is being parsed.
  std::size_t depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Expression parse_expression(std::string_view text, const Names& names) { return Parser(names).parse(text); }

}  // namespace gpuc::calc
