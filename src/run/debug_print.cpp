#include "run/debug_print.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <fmt/printf.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "shader/glsl.hpp"

namespace gpuc::kernel {
namespace {

// The same as in shaders/run/debug.glsl.
struct Header {
  std::array<std::uint32_t, 3> invocation;
  std::uint32_t format;
  std::uint32_t arguments;
};

struct Argument {
  enum class Type : std::uint32_t { Unsigned, Signed, Float, Double };

  Type type;
  std::uint32_t count;
  std::array<std::uint32_t, 8> words;
};

constexpr std::size_t header_words = sizeof(Header) / 4;
constexpr std::size_t argument_words = sizeof(Argument) / 4;

// Consumes a string literal, and the space after it.
std::string take_literal(std::string_view& text) {
  std::string literal;
  while ((text = trim(text)).starts_with('"')) {
    std::size_t at = 1;
    for (; text.at(at) != '"'; ++at) {
      const bool is_escape = text[at] == '\\';
      if (is_escape) ++at;
      char character = text.at(at);
      if (is_escape && character == 'n') character = '\n';
      if (is_escape && character == 't') character = '\t';
      literal += character;
    }
    text.remove_prefix(at + 1);
  }
  return literal;
}

// Consumes the rest of a call.
std::vector<std::string> take_arguments(std::string_view& text) {
  std::vector<std::string> arguments;
  for (int depth = 0; depth > 0 || text.at(0) != ')'; text.remove_prefix(1)) {
    if (text.at(0) == '(') ++depth;
    if (text[0] == ')') --depth;
    if (depth == 0 && text[0] == ',') {
      arguments.emplace_back();
    } else if (!arguments.empty()) {
      arguments.back() += text[0];
    }
  }
  text.remove_prefix(1);
  return arguments;
}

std::string print_function(std::size_t arity) {
  std::string parameters;
  std::string body;
  for (std::size_t i = 0; i < arity; ++i) {
    parameters += fmt::format(", gpuc_Argument a{}", i);
    body += fmt::format(" gpuc_put(at, {0}, a{0});", i);
  }
  return fmt::format("void gpuc_print(uint format{}) {{ uint at = gpuc_begin(format, {}); if (at == 0) return;{} }}\n",
                     parameters, arity, body);
}

// `specifier` runs from the percent sign to the letter. Its length and vector size are dropped: the argument has those.
std::string formatted(std::string_view specifier, const Argument& argument) {
  const std::string flags(specifier.substr(0, specifier.find_first_not_of("%-+ #0123456789.")));
  const bool wants_float = std::string_view("aAeEfFgG").find(specifier.back()) != std::string_view::npos;
  const bool is_float = argument.type == Argument::Type::Float || argument.type == Argument::Type::Double;
  const std::string format = flags + (is_float && !wants_float ? 'g' : specifier.back());
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(argument.count, 4U); ++i) {
    const std::uint32_t word = argument.words.at(2 * i);
    const std::int64_t whole =
        argument.type == Argument::Type::Signed ? std::bit_cast<std::int32_t>(word) : std::int64_t{word};
    const double real = argument.type == Argument::Type::Double
                            ? std::bit_cast<double>(std::array{word, argument.words.at(2 * i + 1)})
                        : is_float ? std::bit_cast<float>(word)
                                   : static_cast<double>(whole);
    parts.push_back(is_float || wants_float ? fmt::sprintf(format, real) : fmt::sprintf(format, whole));
  }
  return join(parts, ", ");
}

std::string formatted(std::string_view format, std::span<const Argument> arguments) {
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t letter =
        format[at] == '%' ? format.find_first_of("%diouxXaAeEfFgG", at + 1) : std::string_view::npos;
    if (letter == std::string_view::npos || format[letter] == '%' || arguments.empty()) {
      text += format[at];
      if (format.substr(at).starts_with("%%")) ++at;
      continue;
    }
    text += formatted(format.substr(at, letter + 1 - at), arguments[0]);
    arguments = arguments.subspan(1);
    at = letter;
  }
  return text;
}

}  // namespace

std::optional<DebugPrinter> DebugPrinter::for_pass(const Pass& pass) {
  if (text_of(bytes_of(std::span(pass.shader->spirv.words))).find("NonSemantic.DebugPrintf") == std::string_view::npos)
    return std::nullopt;
  if (pass.source.language != ShaderSource::Language::Glsl)
    fail_usage("--debug prints only from GLSL, and {} is not that", pass.source.name);
  return DebugPrinter(pass.source, pass.options.defines);
}

DebugPrinter::DebugPrinter(const ShaderSource& source, const std::vector<Define>& defines) : source_(source) {
  constexpr std::string_view call = "debugPrintfEXT";
  const std::string expanded = preprocess_glsl(source, defines);
  std::string body;
  std::set<std::size_t> arities;
  std::string_view rest = expanded;
  for (std::size_t at = 0; (at = rest.find(call)) != std::string_view::npos;) {
    body += rest.substr(0, at + call.size());
    rest.remove_prefix(at + call.size());
    std::string_view inside = trim(rest);
    if (!inside.starts_with('(')) continue;
    inside = trim(inside.substr(1));
    if (!inside.starts_with('"')) continue;
    formats_.push_back(take_literal(inside));
    const std::vector<std::string> arguments = take_arguments(inside);
    body.replace(body.size() - call.size(), call.size(), fmt::format("gpuc_print({}u", formats_.size() - 1));
    for (const std::string& argument : arguments) body += fmt::format(", gpuc_argument({})", argument);
    body += ')';
    arities.insert(arguments.size());
    rest = inside;
  }
  body += rest;

  std::string helpers = "#include \"run/debug.glsl\"\n";
  for (const std::size_t arity : arities) helpers += print_function(arity);
  const std::size_t version = body.find("#version");
  source_.text = body.insert(version == std::string::npos ? 0 : body.find('\n', version) + 1, helpers) + '\n';
}

Tensor DebugPrinter::make_log(const Context& gpu) {
  Tensor log = gpu.tensor<std::uint32_t>({std::min(4 * mebibyte, gpu.memory_budget() / 16)});
  gpu.batch().fill(log, 0).submit();
  return log;
}

// The first word counts the words that were wanted, and the second the messages that did not fit.
std::string DebugPrinter::messages(const Tensor& log, const std::string& prefix) const {
  const std::vector<std::uint32_t> words = log.download<std::uint32_t>();
  std::multimap<std::array<std::uint32_t, 3>, std::string> lines;
  for (std::span rest = std::span(words).subspan(2); rest.size() >= header_words;) {
    const Header header = view_as<Header>(bytes_of(rest))[0];
    rest = rest.subspan(header_words);
    if (header.format == 0 || header.format > formats_.size() || header.arguments > rest.size() / argument_words) break;
    const auto [x, y, z] = header.invocation;
    const std::string text =
        formatted(formats_[header.format - 1], view_as<Argument>(bytes_of(rest)).first(header.arguments));
    lines.emplace(std::array{z, y, x},
                  fmt::format("{}[{},{},{}] {}\n", printable(prefix), x, y, z, printable(trim(text))));
    rest = rest.subspan(header.arguments * argument_words);
  }
  std::string text;
  for (const auto& line : lines) text += line.second;
  if (words[1] > 0) text += fmt::format("{} more messages did not fit; print from fewer invocations\n", words[1]);
  return text;
}

}  // namespace gpuc::kernel
