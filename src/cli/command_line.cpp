#include "cli/command_line.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>

#include "cli/help_text.hpp"

namespace gpuc {
namespace {

class HelpFormat final : public CLI::Formatter {
 public:
  explicit HelpFormat(std::string usage, std::vector<std::string> common_options = {})
      : usage_(std::move(usage)), common_options_(std::move(common_options)) {
    column_width(help_description_column);
  }

  std::string make_usage(const CLI::App* app, std::string /*name*/) const override {
    std::string text = "\nUsage:\n" + usage_ + "\n";
    if (!common_options_.empty()) text += "\nCommon options:\n";
    for (const std::string& name : common_options_) text += make_option(app->get_option(name), false);
    return text;
  }
  std::string make_positionals(const CLI::App* /*app*/) const override { return {}; }

  std::string make_option_name(const CLI::Option* option, bool /*positional*/) const override {
    std::vector<std::string> names;
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    return join(names, ", ");
  }

  std::string make_option_opts(const CLI::Option* option) const override { return option->get_option_text(); }

 private:
  std::string usage_;
  std::vector<std::string> common_options_;
};

// Puts a NUL before a positional that starts with a minus sign, so that CLI11 does not take it for an option.
// No real argument can hold a NUL, so this can always be undone.
void escape_minus(std::string& word) {
  const bool is_flags = word.find_first_not_of("qvh", 1) == std::string::npos;
  const bool is_output = word.starts_with("-o") && word.find_first_of(" *+(") == std::string::npos;
  if (word.starts_with('-') && !word.starts_with("--") && !is_flags && !is_output) word.insert(0, 1, '\0');
}

std::string unescaped(const std::string& word) { return word.substr(word.starts_with('\0') ? 1 : 0); }

// Wraps a setter, so that its errors start with the option's name.
Options::Setter with_option_name(const std::string& names, Options::Setter set) {
  return [name = std::string(split(names, ',').back()), set = std::move(set)](const std::string& text) {
    try {
      set(unescaped(text));
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(name)) throw;
      throw Error(error.kind(), fmt::format("{}: {}", name, error.what()));
    }
  };
}

std::vector<std::string> subcommand_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* subcommand : app.get_subcommands({})) names.push_back(subcommand->get_name());
  return names;
}

}  // namespace

Options::Options(CLI::App& app, PositionalTargets& positionals, Completions& completions)
    : app_(app), positionals_(positionals), completions_(completions) {
  remember("-h,--help", "Show this help", false);
  remember("--version", "Show the version", false);
}

void Options::remember(const std::string& names, const std::string& help, bool takes_value) {
  const std::vector<std::string_view> each = split(names, ',');
  completions_.options.push_back({{each.begin(), each.end()}, help, takes_value});
}

void Options::offer(const std::vector<std::string>& values) {
  offer([values](const Invocation& /*call*/) { return values; });
}

void Options::flag(const std::string& names, const std::string& help, std::function<void()> set) {
  remember(names, help, false);
  app_.add_flag_callback(names, std::move(set), help)->disable_flag_override()->group(group_);
}

void Options::flag(const std::string& names, const std::string& help, bool& target) {
  flag(names, help, [&target] { target = true; });
}

void Options::value(const std::string& names, const std::string& placeholder, const std::string& help, Setter set) {
  remember(names, help, true);
  CLI::callback_t take = [named = with_option_name(names, std::move(set))](const CLI::results_t& texts) {
    named(texts.back());
    return true;
  };
  app_.add_option(names, std::move(take), help)->take_last()->option_text(" " + placeholder)->group(group_);
}

void Options::value(const std::string& names, const std::string& placeholder, const std::string& help,
                    std::optional<std::string>& target) {
  value(names, placeholder, help, [&target](const std::string& text) { target = text; });
}

void Options::flag_or_value(const std::string& name, const std::string& help, Setter set) {
  remember(name, help, false);
  // CLI11 hands a bare flag over as "true".
  app_.add_flag(name, help)
      ->option_text("[=FILE]")
      ->group(group_)
      ->each([set = std::move(set)](const std::string& text) { set(text == "true" ? "" : text); });
}

void Options::positionals(const std::string& name, const std::string& help, std::vector<std::string>& target) {
  app_.add_option(name, target, help);
  positionals_[&app_].words = &target;
}

void Options::each(const std::string& names, const std::string& placeholder, const std::string& help, Setter set) {
  remember(names, help, true);
  CLI::callback_t take = [named = with_option_name(names, std::move(set))](const CLI::results_t& texts) {
    std::ranges::for_each(texts, named);
    return true;
  };
  app_.add_option(names, std::move(take), help)->take_all()->option_text(" " + placeholder)->group(group_);
}

void Options::in_order(const std::string& names, const std::string& placeholder, const std::string& help, Setter set) {
  each(names, placeholder, help, [](const std::string& /*text*/) {});
  positionals_[&app_].ordered[app_.get_options().back()] = with_option_name(names, std::move(set));
}

void Options::positionals_in_order(const std::string& name, const std::string& help, Setter set) {
  const CLI::Option* option = app_.add_option(name, help)->expected(0, -1)->allow_extra_args();
  Positionals& own = positionals_[&app_];
  own.ordered[option] = set;
  own.set = std::move(set);
}

void Options::allow_leading_minus() { positionals_[&app_].may_start_with_minus = true; }

CommandLine::CommandLine(const std::string& summary, const std::string& version, const std::string& examples)
    : app_(std::make_unique<CLI::App>(summary, "gpuc")) {
  app_->formatter(std::make_shared<HelpFormat>("  gpuc [OPTIONS] COMMAND [OPTIONS]"));
  app_->footer("Examples:\n" + examples);
  app_->set_help_flag("-h,--help", "Show this help");
  app_->set_version_flag("--version", version, "Show the version");
  app_->require_subcommand(0, 1);
}

CommandLine::~CommandLine() = default;

Options CommandLine::top() { return {*app_, positionals_, completions_[""]}; }

Options CommandLine::subcommand(const std::string& name, const std::string& summary, const std::string& usage,
                                const std::string& examples, const std::vector<std::string>& common_options) {
  CLI::App& app = *app_->add_subcommand(name, summary)->group("Commands");
  app.formatter(std::make_shared<HelpFormat>(usage, common_options));
  app.footer("Examples:\n" + examples);
  app.set_version_flag("--version", app_->version(), "Show the version");
  completions_[""].first_words.push_back({name, summary});
  return {app, positionals_, completions_[name]};
}

std::string CommandLine::complete(std::span<const std::string> words, const Invocation& call) const {
  const auto command = std::ranges::find_first_of(words, subcommand_names(*app_));
  if (words.end() - command < 2) return completions_.at("").complete(words, call);
  return completions_.at(*command).complete({command + 1, words.end()}, call);
}

CommandLine::Outcome CommandLine::parse(std::vector<std::string> arguments) {
  // CLI11 would hand what follows "--" back to the top level as soon as the subcommand had one positional.
  const auto marker = std::ranges::find(arguments, "--");
  const std::vector<std::string> literals(marker == arguments.end() ? marker : marker + 1, arguments.end());
  arguments.erase(marker, arguments.end());
  const auto command = std::ranges::find_first_of(arguments, subcommand_names(*app_));
  if (command != arguments.end()) {
    const auto own = positionals_.find(app_->get_subcommand(*command));
    if (own != positionals_.end() && own->second.may_start_with_minus)
      std::for_each(command, arguments.end(), escape_minus);
  }
  std::ranges::reverse(arguments);
  const auto hint = [&] {
    const std::vector<CLI::App*> chosen = app_->get_subcommands();
    return fmt::format("see 'gpuc {}--help'", chosen.empty() ? "" : chosen[0]->get_name() + " ");
  };
  try {
    app_->parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return {.text = fit_help(app_->help())};
  } catch (const CLI::CallForVersion& version) {
    return {.text = std::string(version.what()) + '\n'};
  } catch (const CLI::ExtrasError&) {
    const std::string extra = unescaped(app_->remaining(true).front());
    if (extra.size() > 1 && extra.starts_with('-')) fail_usage("unknown option '{}'; {}", extra, hint());
    if (app_->get_subcommands().empty()) fail_usage("unknown command '{}'; {}", extra, hint());
    fail_usage("unexpected argument '{}'; {}", extra, hint());
  } catch (const CLI::ParseError& error) {
    const std::string_view cause = error.what();
    if (cause.ends_with(" missing")) fail_usage("{} needs a value; {}", cause.substr(0, cause.find(':')), hint());
    fail_usage("{}; {}", cause, hint());
  }
  if (app_->get_subcommands().empty())
    fail_usage("name a command: {}; {}", join(subcommand_names(*app_), ", "), hint());
  const CLI::App* chosen = app_->get_subcommands()[0];
  const Options::Positionals& own = positionals_[chosen];
  std::map<const CLI::Option*, std::size_t> taken;
  for (const CLI::Option* option : chosen->parse_order()) {
    if (own.ordered.contains(option)) own.ordered.at(option)(option->results().at(taken[option]++));
  }
  for (const std::string& literal : literals) {
    if (own.words) {
      own.words->push_back(literal);
    } else if (own.set) {
      own.set(literal);
    } else {
      fail_usage("unexpected argument '{}'; {}", literal, hint());
    }
  }
  if (own.words) {
    for (std::string& word : *own.words) word = unescaped(word);
  }
  return {.subcommand = chosen->get_name()};
}

}  // namespace gpuc
