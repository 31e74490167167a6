// Python's grammar, by precedence climbing.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "base/names.hpp"
#include "base/text.hpp"
#include "calc/parse/functions.hpp"
#include "calc/parse/tokens.hpp"

namespace gpuc::calc {
namespace {

// How tightly each binds.
enum Level : int { Choice, Or, And, Not, Comparison, BitOr, BitXor, BitAnd, Shift, Sum, Term, Unary, Power };

constexpr auto binary_levels = std::to_array<Named<Level>>(
    {{"or", Or},         {"and", And},       {"<", Comparison},  {"<=", Comparison}, {">", Comparison},
     {">=", Comparison}, {"==", Comparison}, {"!=", Comparison}, {"|", BitOr},       {"^", BitXor},
     {"&", BitAnd},      {"<<", Shift},      {">>", Shift},      {"+", Sum},         {"-", Sum},
     {"*", Term},        {"/", Term},        {"//", Term},       {"%", Term},        {"**", Power},
     {"@", Term}});

constexpr auto named_constants = std::to_array<Named<double>>({{"pi", std::numbers::pi},
                                                               {"e", std::numbers::e},
                                                               {"nan", std::numeric_limits<double>::quiet_NaN()},
                                                               {"inf", std::numeric_limits<double>::infinity()}});

// NOLINTBEGIN(misc-no-recursion): expressions nest, as deep as max_expression_depth.
class Parser {
 public:
  explicit Parser(const Names& names) : names_(names) {}

  Expression parse(std::string_view text) && {
    Tokens tokens(text, "the expression");
    while (tokens.peek().type == Token::Type::Name && tokens.peek_further().text == "=") statement(tokens);
    expression_.result = result(tokens);
    return std::move(expression_);
  }

 private:
  using Id = Builder::Id;

  void statement(Tokens& tokens) {
    const Token name = tokens.take();
    tokens.take();
    const Id value = at_level(tokens, Choice);
    const bool is_closed = tokens.take_if(";") || tokens.starts_line();
    if (tokens.peek().type == Token::Type::End)
      tokens.refuse(name, fmt::format("it ends with a statement; add the result, as in '...; {}'", name.text));
    if (!is_closed) tokens.expected("an operator or ';'");
    builder_.name(value, std::string(name.text));
    assigned_[std::string(name.text)] = value;
  }

  Id result(Tokens& tokens) {
    const Id node = at_level(tokens, Choice);
    if (const Token end = tokens.peek(); tokens.take_if(";") && tokens.peek().type != Token::Type::End)
      tokens.refuse(end, "only a statement, NAME = VALUE, can stand before ';'");
    if (tokens.peek().type != Token::Type::End) tokens.expected("an operator");
    return node;
  }

  Id at_level(Tokens& tokens, int least) {
    if (++depth_ > max_expression_depth)
      tokens.refuse(tokens.peek(), fmt::format("it is nested more than {} deep", max_expression_depth));
    Id left = operand(tokens);
    for (bool compared = false;;) {
      const std::optional<Level> level = value_named(binary_levels, tokens.peek().text);
      if (!level || *level < least) break;
      const Token sign = tokens.take();
      if (*level == Comparison && std::exchange(compared, true))
        tokens.refuse(sign, "comparisons do not chain; write (a < b) & (b < c)");
      const Id right = at_level(tokens, *level == Power ? Unary : *level + 1);
      left = tokens.at(sign, [&] {
        return sign.text == "@" ? builder_.product(left, right) : builder_.call(sign.text, {left, right});
      });
    }
    if (const Token word = tokens.peek(); least == Choice && tokens.take_if("if")) {
      const Id condition = at_level(tokens, Or);
      if (!tokens.take_if("else")) tokens.expected("'else'");
      left = call(tokens, word, "where", {condition, left, at_level(tokens, Choice)});
    }
    --depth_;
    return left;
  }

  Id operand(Tokens& tokens) {
    const Token token = tokens.peek();
    if (tokens.take_if("+")) return at_level(tokens, Unary);
    if (tokens.take_if("not")) return call(tokens, token, "not", {at_level(tokens, Not)});
    if (tokens.take_if("~")) {
      const Id node = at_level(tokens, Unary);
      return call(tokens, token, builder_[node].kind == Kind::Truth ? "not" : "~", {node});
    }
    if (tokens.take_if("-")) return call(tokens, token, "negative", {at_level(tokens, Unary)});
    Id node = atom(tokens);
    for (Token next = tokens.peek(); next.text == "[" || next.text == "."; next = tokens.peek()) {
      tokens.take();
      node = next.text == "[" ? subscripted(tokens, next, node) : attribute(tokens, node);
    }
    return node;
  }

  Id atom(Tokens& tokens) {
    const Token token = tokens.peek();
    if (tokens.take_if("(")) {
      const Id node = at_level(tokens, Choice);
      if (!tokens.take_if(")")) tokens.expected("')'");
      return node;
    }
    if (tokens.take_if("[")) {
      const std::vector<Id> parts = items_until(tokens, "]");
      if (parts.empty()) tokens.refuse(token, "an empty list is not an array");
      return tokens.at(token, [&] { return builder_.stack(parts, 0); });
    }
    if (token.type != Token::Type::Number && token.type != Token::Type::Name) tokens.expected("a value");
    tokens.take();
    if (token.type == Token::Type::Number) return tokens.at(token, [&] { return literal(token.text); });
    return tokens.take_if("(") ? function(tokens, token, arguments(tokens), false) : named(tokens, token);
  }

  Id literal(std::string_view text) {
    std::string digits(text);
    std::erase(digits, '_');
    const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
    std::uint64_t whole = 0;
    const auto [end, problem] =
        std::from_chars(digits.data() + (base == 10 ? 0 : 2), digits.data() + digits.size(), whole, base);
    if (problem == std::errc() && end == digits.data() + digits.size()) return builder_.whole(whole);
    const std::optional<double> number = parse_number(digits);
    if (!number) fail_usage("'{}' is not a number", text);
    const bool is_huge_integer = digits.find_first_not_of("0123456789") == std::string::npos;
    return builder_.add(
        {.what = Literal{*number}, .kind = is_huge_integer ? Kind::Whole : Kind::Real, .constant = number});
  }

  std::vector<Id> items_until(Tokens& tokens, std::string_view closing) {
    std::vector<Id> items;
    while (!tokens.take_if(closing)) {
      items.push_back(at_level(tokens, Choice));
      if (tokens.peek().text != closing && !tokens.take_if(",")) tokens.expected(fmt::format("',' or '{}'", closing));
    }
    return items;
  }

  // Whether the next tokens are a list or a tuple, and the whole of an argument.
  static bool starts_sequence(Tokens tokens) {
    if (tokens.peek().text != "[" && tokens.peek().text != "(") return false;
    bool is_sequence = tokens.take().text == "[" || tokens.peek().text == ")";
    for (std::size_t depth = 1; depth > 0 && tokens.peek().type != Token::Type::End;) {
      const std::string_view text = tokens.take().text;
      if (text == "(" || text == "[") ++depth;
      if (text == ")" || text == "]") --depth;
      is_sequence |= text == "," && depth == 1;
    }
    return is_sequence && (tokens.peek().text == "," || tokens.peek().text == ")");
  }

  // Whether the next argument is NAME.shape.
  static bool starts_shape(Tokens tokens) {
    return tokens.take().type == Token::Type::Name && tokens.take_if(".") && tokens.take_if("shape") &&
           tokens.peek().text != "[";
  }

  std::vector<Id> lengths_of(Tokens& tokens) {
    const Shape shape = builder_.shape(named(tokens, tokens.take()));
    tokens.take();
    const Token word = tokens.take();
    std::vector<Id> lengths;
    for (const std::size_t length : shape) lengths.push_back(tokens.at(word, [&] { return builder_.whole(length); }));
    return lengths;
  }

  std::vector<Argument> arguments(Tokens& tokens) {
    std::vector<Argument> given;
    while (!tokens.take_if(")")) {
      Argument argument;
      if (tokens.peek().type == Token::Type::Name && tokens.peek_further().text == "=") {
        argument.keyword = tokens.take().text;
        tokens.take();
      } else if (!given.empty() && !given.back().keyword.empty()) {
        tokens.expected("NAME=VALUE, as the argument before has a name");
      }
      if (starts_sequence(tokens)) {
        argument.items = items_until(tokens, tokens.take().text == "[" ? "]" : ")");
      } else if (starts_shape(tokens)) {
        argument.items = lengths_of(tokens);
      } else if (!tokens.take_if("None")) {
        argument.node = at_level(tokens, Choice);
      }
      given.push_back(std::move(argument));
      if (tokens.peek().text != ")" && !tokens.take_if(",")) tokens.expected("',' or ')'");
    }
    return given;
  }

  bool could_be_axis(const Argument& argument) const {
    return argument.items || (builder_[*argument.node].constant && builder_[*argument.node].kind != Kind::Real);
  }

  // min(a, b) and max(a, b) are element-wise, while a.min(0) and min(a, axis=0) reduce.
  Id function(const Tokens& tokens, const Token& token, std::vector<Argument> given, bool is_method) {
    const std::string_view name = without_module(token.text);
    const Operation* operation = find_operation(name);
    const Function* function = find_function(name);
    const auto is_plain = [](const Argument& argument) {
      return argument.keyword.empty() && (argument.node || argument.items);
    };
    const bool are_plain = std::ranges::all_of(given, is_plain);
    return tokens.at(token, [&] {
      const bool is_extreme = name == "min" || name == "max";
      if (is_extreme && name != token.text && are_plain && given.size() == 2 && could_be_axis(given[1]))
        fail_usage("NumPy takes that for an axis; write {0}(a, axis=N) for that, or {0}imum(a, N) for each cell", name);
      if (function && (!operation || (is_method && is_extreme) || given.size() != operation->arity || !are_plain))
        return function->build(Parameters(builder_, function->name, function->parameters, std::move(given)));
      if (!operation) fail_usage("there is no function '{}'; see 'man gpuc-calc'", token.text);
      if (!are_plain) fail_usage("{} takes neither None nor arguments by name", token.text);
      if (given.size() != operation->arity) {
        fail_usage("{} takes {} argument{}, not {}", token.text, operation->arity, operation->arity == 1 ? "" : "s",
                   given.size());
      }
      std::vector<Id> nodes;
      nodes.reserve(given.size());
      for (Argument& argument : given)
        nodes.push_back(Parameters(builder_, name, "x", {std::move(argument)}).array("x"));
      return builder_.call(operation->name, nodes);
    });
  }

  Id attribute(Tokens& tokens, Id node) {
    if (tokens.peek().type != Token::Type::Name) tokens.expected("T, shape, size, or a method such as sum()");
    Token name = tokens.take();
    const Shape shape = builder_.shape(node);
    if (name.text == "size") return tokens.at(name, [&] { return builder_.whole(element_count(shape)); });
    if (name.text == "ndim") return tokens.at(name, [&] { return builder_.whole(shape.size()); });
    if (name.text == "shape") {
      if (!tokens.take_if("[")) tokens.expected("'[', as in a.shape[0]");
      const std::ptrdiff_t axis = integer(tokens);
      if (!tokens.take_if("]")) tokens.expected("']'");
      return tokens.at(name, [&] { return builder_.whole(shape[axis_among(axis, shape.size())]); });
    }
    std::vector<Argument> given;
    if (name.text == "T") {
      name.text = "transpose";
    } else if (tokens.take_if("(")) {
      given = arguments(tokens);
    } else {
      tokens.refuse(
          name, fmt::format("an array has no '{}'; it has T, shape, size, ndim, and methods such as sum()", name.text));
    }
    // These two take their list with or without brackets.
    const auto is_node = [](const Argument& argument) { return argument.node && argument.keyword.empty(); };
    if ((name.text == "reshape" || name.text == "transpose") && !given.empty() && std::ranges::all_of(given, is_node)) {
      std::vector<Id> items;
      items.reserve(given.size());
      for (const Argument& argument : given) items.push_back(*argument.node);
      given = {{.items = items}};
    }
    given.insert(given.begin(), {node});
    return function(tokens, name, std::move(given), true);
  }

  std::ptrdiff_t integer(Tokens& tokens) {
    const Token start = tokens.peek();
    const Id node = at_level(tokens, Choice);
    if (!builder_[node].constant)
      tokens.refuse(start, "an index must be a number; to choose cells by a condition, use where()");
    return tokens.at(start, [&] { return constant_integer(builder_, node, "an index"); });
  }

  Subscript subscript(Tokens& tokens) {
    if (tokens.take_if("...")) return {Subscript::Type::Ellipsis};
    if (tokens.take_if("None") || tokens.take_if("np.newaxis")) return {Subscript::Type::NewAxis};
    const auto bound = [&]() -> std::optional<std::ptrdiff_t> {
      const std::string_view next = tokens.peek().text;
      return next == ":" || next == "," || next == "]" ? std::nullopt : std::optional(integer(tokens));
    };
    const std::optional<std::ptrdiff_t> start =
        tokens.peek().text == ":" ? std::nullopt : std::optional(integer(tokens));
    if (!tokens.take_if(":")) return {Subscript::Type::Position, start};
    const std::optional<std::ptrdiff_t> stop = bound();
    return {Subscript::Type::Slice, start, stop, tokens.take_if(":") ? bound().value_or(1) : 1};
  }

  Id subscripted(Tokens& tokens, const Token& bracket, Id node) {
    std::vector<Subscript> items;
    do {
      items.push_back(subscript(tokens));
      if (tokens.peek().text != "]" && !tokens.take_if(",")) tokens.expected("',' or ']'");
    } while (!tokens.take_if("]"));
    return tokens.at(bracket, [&] { return builder_.subscript(node, std::move(items)); });
  }

  Id constant(const std::string& name) {
    if (name == "True" || name == "False") return builder_.whole(name == "True" ? 1 : 0, Kind::Truth);
    if (const auto number = value_named(named_constants, without_module(name))) return builder_.real(*number);
    if (without_module(name) != name) fail_usage("there is no '{}'; see 'man gpuc-calc'", name);
    std::vector<std::string> known;
    for (const auto& [other, ignored] : names_) known.push_back(other);
    for (const auto& [other, ignored] : assigned_) {
      if (!names_.contains(other)) known.push_back(other);
    }
    fail_usage("'{}' is not known; {}", name,
               known.empty() ? "give it as " + name + "=FILE" : "the names are " + join(known, ", "));
  }

  Id named(const Tokens& tokens, const Token& token) {
    const std::string name(token.text);
    if (assigned_.contains(name)) return assigned_.at(name);
    const auto meaning = names_.find(name);
    if (meaning == names_.end()) return tokens.at(token, [&] { return constant(name); });
    const auto [seen, is_new] = nodes_of_names_.try_emplace(name);
    if (!is_new && !seen->second) tokens.refuse(token, fmt::format("'{}' is defined by itself", name));
    if (!is_new) return *seen->second;
    if (const auto* text = std::get_if<std::string>(&meaning->second)) {
      // A definition means the same wherever it is first used, so it does not see the statements.
      const auto statements = std::exchange(assigned_, {});
      Tokens own(*text, "'" + name + "'");
      seen->second = result(own);
      assigned_ = statements;
    } else {
      seen->second = tokens.at(token, [&] { return builder_.input(name, std::get<ArrayName>(meaning->second)); });
    }
    builder_.name(*seen->second, name);
    return *seen->second;
  }

  Id call(const Tokens& tokens, const Token& token, std::string_view name, const std::vector<Id>& nodes) {
    return tokens.at(token, [&] { return builder_.call(name, nodes); });
  }

  const Names& names_;
  Expression expression_;
  Builder builder_{expression_};
  std::map<std::string, Id> assigned_;
  std::map<std::string, std::optional<Id>> nodes_of_names_;  // Empty while one is being parsed.
  std::size_t depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::set<std::string> names_mentioned(std::string_view text, const std::map<std::string, std::string>& definitions) {
  std::set<std::string> names;
  for (std::vector<std::pair<std::string_view, std::string>> texts{{text, "the expression"}}; !texts.empty();) {
    Tokens tokens(texts.back().first, texts.back().second);
    texts.pop_back();
    for (Token before; tokens.peek().type != Token::Type::End;) {
      const Token token = tokens.take();
      const bool is_value =
          std::exchange(before, token).text != "." && tokens.peek().text != "(" && tokens.peek().text != "=";
      if (token.type != Token::Type::Name || !is_value) continue;
      const auto [name, is_new] = names.emplace(token.text);
      if (is_new && definitions.contains(*name)) texts.emplace_back(definitions.at(*name), "'" + *name + "'");
    }
  }
  return names;
}

Expression parse_expression(std::string_view text, const Names& names) { return Parser(names).parse(text); }

}  // namespace gpuc::calc
