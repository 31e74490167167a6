#include "io/invocation.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "base/user_folders.hpp"
#include "io/buffer_name.hpp"

namespace gpuc {
namespace {

// Paths such as /dev/stdout and /dev/fd/63 refer to the process that opens them. The server must open its client's.
std::filesystem::path as_seen_by(pid_t client, const std::filesystem::path& path) {
  constexpr int most_links = 8;
  std::filesystem::path next = path;
  std::error_code not_a_link;
  for (int i = 0; i < most_links && !not_a_link; ++i) {
    const std::string name = next.lexically_normal();
    if (name == "/dev/tty") return fmt::format("/proc/{}/fd/2", client);
    if (name.starts_with("/dev/fd/")) return fmt::format("/proc/{}{}", client, name.substr(4));
    if (name.starts_with("/proc/self/")) return fmt::format("/proc/{}{}", client, name.substr(10));
    next = next.parent_path() / std::filesystem::read_symlink(next, not_a_link);
  }
  return path;
}

}  // namespace

std::optional<std::string> Invocation::variable(std::string_view name) const {
  const auto found = environment.find(name);
  if (found == environment.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::filesystem::path Invocation::cache_folder() const {
  const std::filesystem::path folder = user_cache_folder([this](std::string_view name) { return variable(name); });
  return folder.empty() ? folder : resolve(folder);
}

std::filesystem::path Invocation::temporary_folder() const {
  return resolve(variable("TMPDIR").value_or(default_temporary_folder));
}

std::filesystem::path Invocation::config_folder() const {
  return user_config_folder([this](std::string_view name) { return variable(name); });
}

std::filesystem::path Invocation::resolve(const std::string& path) const {
  if (path.empty()) fail_usage("a file name is empty");
  return client ? as_seen_by(client->pid, working_directory / path) : working_directory / path;
}

Input Invocation::open(const std::string& path) const {
  if (path == "-" && isatty(in) == 1) fail_usage("stdin is a terminal; pipe the data in, or name a file");
  if (path == "-") widen_pipe(in);
  Input input = path == "-" ? Input(Descriptor::borrow(in), "stdin") : Input::open(resolve(path), path);
  input.stop_on(stop);
  input.set_temporary_folder(temporary_folder());
  if (client) input.never_map();
  return input;
}

Output Invocation::create(const std::string& path) const {
  refuse_buffer_as_file(path);
  // Opening one of these again would leave the shell's offset behind.
  const bool is_out = path == "-" || path == "/dev/stdout" || path == "/dev/fd/1";
  const bool is_err = path == "/dev/stderr" || path == "/dev/fd/2";
  if (!is_out && !is_err) {
    const std::optional<mode_t> mode = client ? std::optional(DEFFILEMODE & ~client->umask) : std::nullopt;
    return Output::create(resolve(path), path, stop, mode);
  }
  widen_pipe(is_out ? out : err);
  return {Descriptor::borrow(is_out ? out : err), is_out ? "stdout" : "stderr", stop};
}

Output Invocation::create_binary(const std::string& path) const {
  Output output = create(path);
  if (output.is_terminal())
    fail_usage("{} is a terminal, and the output is binary; redirect it, or name a file", output.name());
  return output;
}

Output Invocation::create_with_folders(const std::string& path) const {
  if (const std::error_code error = path == "-" ? std::error_code() : make_folders(resolve(path).parent_path()))
    fail("{}: cannot make its folder: {}", path, error.message());
  return create_binary(path);
}

std::error_code Invocation::make_folders(const std::filesystem::path& folder) const {
  std::error_code error;
  if (folder.empty() || std::filesystem::is_directory(folder, error)) return {};
  std::filesystem::path made;
  for (const std::filesystem::path& part : folder) {
    made /= part;
    if (std::filesystem::create_directory(made, error) && client) {
      const auto inherited = std::filesystem::status(made, error).permissions() & std::filesystem::perms::set_gid;
      chmod(made.c_str(), static_cast<mode_t>(inherited) | (ACCESSPERMS & ~client->umask));
    }
    if (error) break;
  }
  return error;
}

bool Invocation::is_stdout(const std::string& path) const {
  if (path == "-") return true;
  struct stat named{};
  struct stat own{};
  return stat(resolve(path).c_str(), &named) == 0 && fstat(out, &own) == 0 && named.st_dev == own.st_dev &&
         named.st_ino == own.st_ino && (!S_ISCHR(own.st_mode) || isatty(out) == 1);
}

void Invocation::print(std::string_view text) const { write_all(out, bytes_of(text), "stdout", stop); }

}  // namespace gpuc
