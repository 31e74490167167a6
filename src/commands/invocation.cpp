#include "commands/invocation.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "base/user_folders.hpp"

namespace gpuc {
std::optional<std::string> Invocation::variable(std::string_view name) const {
  const auto found = environment.find(name);
  if (found == environment.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::filesystem::path Invocation::cache_folder() const {
  const std::filesystem::path folder = user_cache_folder([this](std::string_view name) { return variable(name); });
  return folder.empty() ? folder : resolve(folder);
}

std::filesystem::path Invocation::config_folder() const {
  return user_config_folder([this](std::string_view name) { return variable(name); });
}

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
