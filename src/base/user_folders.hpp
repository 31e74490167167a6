#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace gpuc {

/// Gives nothing for a variable that is unset or empty.
using Environment = std::function<std::optional<std::string>(std::string_view)>;

/// Empty if there is no telling where they are.
std::filesystem::path user_cache_folder(const Environment& variable);
std::filesystem::path user_config_folder(const Environment& variable);

}  // namespace gpuc
