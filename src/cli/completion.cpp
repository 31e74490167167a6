#include "cli/completion.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuc {

std::string Completions::complete(std::span<const std::string> words, const Invocation& call) const {
  const auto taking_value = [&](const std::string& name) {
    const auto option =
        std::ranges::find_if(options, [&](const Option& o) { return std::ranges::count(o.names, name) > 0; });
    return option != options.end() && option->takes_value ? &*option : nullptr;
  };
  const Option* pending = nullptr;
  bool has_positional = false;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (word == "--") return {};
    has_positional |= !pending && !word.starts_with('-');
    pending = pending ? nullptr : taking_value(word);
  }

  const std::string& typed = words.back();
  std::string lines;
  const auto suggest = [&](const std::string& text, const std::string& help) {
    if (text.starts_with(typed) && printable(text) == text) lines += text + (help.empty() ? "" : '\t' + help) + '\n';
  };
  std::string prefix;
  if (const std::size_t equals = typed.find('='); !pending && typed.starts_with("--") && equals != std::string::npos) {
    pending = taking_value(typed.substr(0, equals));
    prefix = typed.substr(0, equals + 1);
  }
  if (pending) {
    for (const std::string& value : pending->offer ? pending->offer(call) : std::vector<std::string>())
      suggest(prefix + value, {});
  } else if (typed.starts_with('-')) {
    for (const Option& option : options) {
      for (const std::string& name : option.names) suggest(name, option.help);
    }
  } else if (!has_positional) {
    for (const Word& word : first_words) suggest(word.text, word.help);
  }
  return lines;
}

}  // namespace gpuc
