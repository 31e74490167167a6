#pragma once

#include <string>
#include <string_view>

namespace gpuc {

/// The column at which an option's description starts.
constexpr std::size_t help_description_column = 34;

/// CLI11's help, with single blank lines and in 100 columns. A description continues under itself, and an example
/// after a backslash, so that it can still be pasted into a shell.
std::string fit_help(std::string_view help);

}  // namespace gpuc
