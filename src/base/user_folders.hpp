#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace gpuc {

/// Looks up an environment variable. It gives nothing for one that is unset or empty.
using Environment = std::function<std::optional<std::string>(std::string_view)>;

/// gpuc's folders, by the XDG rules. Empty if the environment names none, and has no HOME.
std::filesystem::path user_cache_folder(const Environment& variable);
std::filesystem::path user_config_folder(const Environment& variable);

}  // namespace gpuc
