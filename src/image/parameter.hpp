#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/choice.hpp"
#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace gpuc::image {

/// One setting of imgproc, declared once. Its flag, its key in a preset, its help and its validation all come from
/// here. Its operation, or the OutputSettings, owns it. Threads may read it once nothing sets it any more.
class Parameter {
 public:
  enum class Kind { Switch, Number, Text, Path };

  struct Description {
    std::string name;
    Kind kind;
    std::string placeholder;
    std::string help;
    std::vector<std::string> choices = {};
    bool repeats = false;     ///< Its values apply in turn.
    bool takes_list = false;  ///< Values with commas between each give an output of their own.
  };

  explicit Parameter(Description description) : description_(std::move(description)) {}
  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;
  virtual ~Parameter() = default;

  const Description& description() const { return description_; }

  enum class Origin { Flag, Preset };

  /// Throws a usage error that says what was expected. A switch takes "true" or "false". One that repeats keeps each
  /// value, and any other only the last.
  void set(std::string_view text, Origin origin = Origin::Flag) {
    for (const std::string_view value : values_in(text)) parse(value);
    if (!description_.repeats) texts_.clear();
    texts_.emplace_back(text);
    origin_ = origin;
  }

  /// False while it has its default.
  bool given() const { return !texts_.empty(); }
  bool given_as_flag() const { return given() && origin_ == Origin::Flag; }

  Origin origin() const { return origin_; }

  /// The text itself, or the parts of a list.
  std::vector<std::string_view> values_in(std::string_view text) const {
    return description_.takes_list ? split(text, ',') : std::vector{text};
  }

  /// As they were typed.
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  virtual void parse(std::string_view text) = 0;

  Description description_;
  std::vector<std::string> texts_;
  Origin origin_ = Origin::Flag;
};

/// Sets each of `to` as the same one of `from` was set.
void copy_settings(const std::vector<Parameter*>& from, const std::vector<Parameter*>& to);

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

  /// Every value of one that repeats.
  std::vector<T> each() const {
    std::vector<T> values;
    for (const std::string& text : texts()) values.push_back(parser_(text));
    return values;
  }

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
auto choice_setting(std::string name, std::string help, const Table& table, const std::string& placeholder = {},
                    bool takes_list = false) {
  using Value = decltype(table.begin()->value);
  return Setting<Value>(
      {std::move(name), Parameter::Kind::Text, placeholder.empty() ? join(names_in(table), "|") : placeholder,
       std::move(help), names_in(table), false, takes_list},
      table.begin()->value, [table](std::string_view text) { return parse_choice(table, text); });
}

}  // namespace gpuc::image
