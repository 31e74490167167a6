#include "commands/invocation.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.hpp"

namespace gpuc {
namespace {

// The XDG rules: a relative path is to be ignored.
std::filesystem::path xdg_folder(const Invocation& call, std::string_view variable, std::string_view under_home) {
  const std::filesystem::path chosen = call.variable(variable).value_or("");
  if (chosen.is_absolute()) return chosen / "gpuc";
  const std::filesystem::path home = call.variable("HOME").value_or("");
  return home.is_absolute() ? home / under_home / "gpuc" : std::filesystem::path();
}

}  // namespace

std::optional<std::string> Invocation::variable(std::string_view name) const {
  const auto found = environment.find(name);
  if (found == environment.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::filesystem::path Invocation::cache_folder() const {
  if (const auto chosen = variable("GPUC_CACHE_DIR")) return resolve(*chosen);
  return xdg_folder(*this, "XDG_CACHE_HOME", ".cache");
}

std::filesystem::path Invocation::config_folder() const { return xdg_folder(*this, "XDG_CONFIG_HOME", ".config"); }

std::filesystem::path Invocation::resolve(const std::string& path) const {
  if (path.empty()) fail_usage("a file name is empty");
  return working_directory / path;
}

Input Invocation::open(const std::string& path) const {
  if (path != "-") return Input::open(resolve(path), path);
  if (isatty(in) == 1) fail_usage("stdin is a terminal; pipe the data in, or name a file");
  widen_pipe(in);
  return {Descriptor::duplicate(in, "stdin"), "stdin"};
}

Output Invocation::create(const std::string& path) const {
  if (path != "-") return Output::create(resolve(path), path);
  widen_pipe(out);
  return {Descriptor::duplicate(out, "stdout"), "stdout"};
}

Output Invocation::create_binary(const std::string& path) const {
  Output output = create(path);
  if (output.is_terminal())
    fail_usage("{} is a terminal, and the output is binary; redirect it, or name a file", output.name());
  return output;
}

Output Invocation::create_with_folders(const std::string& path) const {
  const std::filesystem::path folder = resolve(path).parent_path();
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) fail("{}: cannot make its folder: {}", path, error.message());
  return create_binary(path);
}

bool Invocation::is_stdout(const std::string& path) const {
  if (path == "-") return true;
  struct stat named{};
  struct stat own{};
  return stat(resolve(path).c_str(), &named) == 0 && fstat(out, &own) == 0 && named.st_dev == own.st_dev &&
         named.st_ino == own.st_ino && (!S_ISCHR(own.st_mode) || isatty(out) == 1);
}

void Invocation::print(std::string_view text) const { write_all(out, bytes_of(text), "stdout"); }

}  // namespace gpuc
