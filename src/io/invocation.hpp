#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "base/input.hpp"
#include "base/output.hpp"
#include "base/suspension.hpp"

namespace gpuc {

/// The environment of one command: stdio, working directory, variables and cancellation. Commands use this in place of
/// the process's own, so that a server or a test can run many at once.
/// The descriptors stay the caller's. Any thread may call the methods, which change nothing in it.
struct Invocation {
  /// The process that a server is working for.
  struct Client {
    pid_t pid;
    mode_t umask;
  };

  int in = -1;
  int out = -1;
  int err = -1;
  std::filesystem::path working_directory;  ///< Empty for the process's own.
  std::map<std::string, std::string, std::less<>> environment;
  std::stop_token stop;
  std::shared_ptr<Suspension> suspension;  ///< Null if nothing reports Ctrl-Z.
  std::optional<Client> client;

  /// An empty variable counts as unset.
  std::optional<std::string> variable(std::string_view name) const;

  /// As user_folders.hpp finds them, and so perhaps empty.
  std::filesystem::path cache_folder() const;
  std::filesystem::path config_folder() const;

  /// TMPDIR, or else the default.
  std::filesystem::path temporary_folder() const;

  /// These take a path as the user typed it; "-" is stdin or stdout.
  std::filesystem::path resolve(const std::string& path) const;
  Input open(const std::string& path) const;
  Output create(const std::string& path) const;

  /// As create(), but refuses a terminal.
  Output create_binary(const std::string& path) const;
  /// As create_binary(), but first makes any folders that are missing.
  Output create_with_folders(const std::string& path) const;

  std::error_code make_folders(const std::filesystem::path& folder) const;

  /// Whether writing to `path` would land on stdout, under whatever name.
  bool is_stdout(const std::string& path) const;

  void print(std::string_view text) const;
};

}  // namespace gpuc
