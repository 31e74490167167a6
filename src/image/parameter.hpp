#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/choice.hpp"
#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace gpuc::image {

/// One setting of imgproc, declared once. Its flag, its key in a preset, its help and its validation all come from
/// here.
class Parameter {
 public:
  enum class Kind { Switch, Number, Text, Path };

  struct Description {
    std::string name;
    Kind kind;
    std::string placeholder;
    std::string help;
    std::vector<std::string> choices = {};
  };

  explicit Parameter(Description description) : description_(std::move(description)) {}
  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;
  virtual ~Parameter() = default;

  const Description& description() const { return description_; }

  /// Throws a usage error that says what was expected. A switch takes "true" or "false".
  void set(std::string_view text) {
    parse(text);
    given_ = text;
  }

  /// As it was typed; nothing while it has its default.
  const std::optional<std::string>& given() const { return given_; }

 private:
  virtual void parse(std::string_view text) = 0;

  Description description_;
  std::optional<std::string> given_;
};

/// A parameter with its typed value.
template <class T>
class Setting final : public Parameter {
 public:
  using Parser = std::function<T(std::string_view)>;

  Setting(Description description, T initial, Parser parser)
      : Parameter(std::move(description)), value_(std::move(initial)), parser_(std::move(parser)) {}

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

  /// Nothing unless it was set.
  std::optional<T> chosen() const { return given() ? std::optional(value_) : std::nullopt; }

 private:
  void parse(std::string_view text) override { value_ = parser_(text); }

  T value_;
  Parser parser_;
};

template <class T>
struct Range {
  T low;
  T high;
  T initial;
};

Setting<bool> switch_setting(std::string name, std::string help);
Setting<double> number_setting(std::string name, const std::string& help, Range<double> range);
Setting<int> integer_setting(std::string name, const std::string& help, Range<int> range);
Setting<std::string> text_setting(Parameter::Description description);

/// The default is the table's first row.
template <class Table>
auto choice_setting(std::string name, std::string help, const Table& table, const std::string& placeholder = {}) {
  using Value = decltype(table.begin()->value);
  return Setting<Value>(
      {std::move(name), Parameter::Kind::Text, placeholder.empty() ? join(names_in(table), "|") : placeholder,
       std::move(help), names_in(table)},
      table.begin()->value, [table](std::string_view text) { return parse_choice(table, text); });
}

}  // namespace gpuc::image
