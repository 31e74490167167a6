#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/choice.hpp"
#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "cli/completion.hpp"

namespace CLI {  // NOLINT(readability-identifier-with_option_name)
class App;
class Option;
}  // namespace CLI

namespace gpuc {

/// Declares the options of one command. It keeps CLI11, which is slow to compile, in a single file.
/// A setter rejects its text by throwing a usage error, and the option's name is put before the message.
class Options {
 public:
  using Setter = std::function<void(const std::string&)>;

  /// Names the section of the help that later options go in.
  void group(std::string title) { group_ = std::move(title); }

  void flag(const std::string& names, const std::string& help, std::function<void()> set);
  void flag(const std::string& names, const std::string& help, bool& target);
  void value(const std::string& names, const std::string& placeholder, const std::string& help, Setter set);
  void value(const std::string& names, const std::string& placeholder, const std::string& help,
             std::optional<std::string>& target);

  /// An option whose value is optional, and so must follow an equals sign. It is empty when left out.
  void flag_or_value(const std::string& name, const std::string& help, Setter set);

  /// An option that may be given many times.
  void each(const std::string& names, const std::string& placeholder, const std::string& help, Setter set);

  /// The same for options whose meaning depends on their order. These setters run last, as the command line has them.
  void in_order(const std::string& names, const std::string& placeholder, const std::string& help, Setter set);
  void positionals_in_order(const std::string& name, const std::string& help, Setter set);

  /// Lets a positional start with a minus sign, as in "-a * b", unless it could be this command's short options.
  void allow_leading_minus();

  void positionals(const std::string& name, const std::string& help, std::vector<std::string>& target);

  /// The target is a T, or an optional one.
  template <class Target, std::unsigned_integral T = Target::value_type>
  void count(const std::string& names, const std::string& help, Target& target, T least = 0) {
    value(names, "N", help, [&target, least](const std::string& text) {
      const std::optional<std::uint64_t> number = parse_count(text);
      if (!number || *number < least || !std::in_range<T>(*number))
        fail_usage("expected a whole number from {}, not '{}'", least, text);
      target = static_cast<T>(*number);
    });
  }

  /// The help lists the table's names, unless there is a placeholder.
  template <class Table, class Target>
  void choice(const std::string& names, const std::string& help, const Table& table, Target& target,
              const std::string& placeholder = {}) {
    value(names, placeholder.empty() ? join(names_in(table), "|") : placeholder, help,
          [&target, table](const std::string& text) { target = parse_choice(table, text); });
    offer(names_in(table));
  }

  /// For shell completion: values for the option that was declared last, and words that may come first.
  void offer(ValueSuggester values) { completions_.options.back().offer = std::move(values); }
  void offer(const std::vector<std::string>& values);
  void offer_first(const std::string& word, const std::string& help) {
    completions_.first_words.push_back({word, help});
  }

 private:
  friend class CommandLine;
  struct Positionals {
    std::vector<std::string>* words = nullptr;
    bool may_start_with_minus = false;
    Setter set = {};  ///< In place of `words`.
    std::map<const CLI::Option*, Setter> ordered = {};
  };
  using PositionalTargets = std::map<const CLI::App*, Positionals>;
  Options(CLI::App& app, PositionalTargets& positionals, Completions& completions);
  void remember(const std::string& names, const std::string& help, bool takes_value);

  CLI::App& app_;
  PositionalTargets& positionals_;
  Completions& completions_;
  std::string group_ = "Options";
};

/// The parser for one command line: declare the options, and then call parse() or complete().
/// The Options that it returns refer to it, and their targets must last until parse() returns.
class CommandLine {
 public:
  CommandLine(const std::string& summary, const std::string& version, const std::string& examples);
  ~CommandLine();

  /// The options that come before the subcommand.
  Options top();
  Options subcommand(const std::string& name, const std::string& summary, const std::string& usage,
                     const std::string& examples, const std::vector<std::string>& common_options);

  struct Outcome {
    std::string subcommand;  ///< Empty if help or the version was asked for.
    std::string text;        ///< That help or version.
  };

  /// Runs the setters. Throws usage errors.
  Outcome parse(std::vector<std::string> arguments);
  /// See Completions::complete. There must be at least one word.
  std::string complete(std::span<const std::string> words, const Invocation& call) const;

 private:
  std::unique_ptr<CLI::App> app_;
  Options::PositionalTargets positionals_;
  std::map<std::string, Completions> completions_;  ///< By subcommand; the top level's has no name.
};

}  // namespace gpuc
