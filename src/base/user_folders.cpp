#include "base/user_folders.hpp"

namespace gpuc {
namespace {

// The XDG rules: a relative path is to be ignored.
std::filesystem::path xdg_folder(const Environment& variable, std::string_view name, std::string_view under_home) {
  const std::filesystem::path chosen = variable(name).value_or("");
  if (chosen.is_absolute()) return chosen / "gpuc";
  const std::filesystem::path home = variable("HOME").value_or("");
  return home.is_absolute() ? home / under_home / "gpuc" : std::filesystem::path();
}

}  // namespace

std::filesystem::path user_cache_folder(const Environment& variable) {
  if (const auto chosen = variable("GPUC_CACHE_DIR")) return *chosen;
  return xdg_folder(variable, "XDG_CACHE_HOME", ".cache");
}

std::filesystem::path user_config_folder(const Environment& variable) {
  return xdg_folder(variable, "XDG_CONFIG_HOME", ".config");
}

}  // namespace gpuc
