#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace gpuc {

struct Invocation;

/// The values that an option usually takes.
using ValueSuggester = std::function<std::vector<std::string>(const Invocation&)>;

/// What a shell may offer after a command's name.
struct Completions {
  struct Option {
    std::vector<std::string> names;
    std::string help;
    bool takes_value = false;
    ValueSuggester offer = {};
  };
  struct Word {
    std::string text;
    std::string help;
  };

  std::vector<Option> options;
  std::vector<Word> first_words;  ///< Subcommands or verbs.

  /// A line for each way to finish the last of `words`, with any help after a tab. None means a file's name.
  std::string complete(std::span<const std::string> words, const Invocation& call) const;
};

}  // namespace gpuc
