#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "support/files.hpp"

// End-to-end tests: they run gpuc in a temporary folder, and look at its exit status, streams and files.

namespace gpuc::test {

struct Outcome {
  int status = 0;  ///< As a shell gives it: 128 plus the number of a fatal signal.
  std::string out;
  std::string err;
};

/// Splits at spaces.
std::vector<std::string> words_of(std::string_view line);

/// Waits for a child to end, and gives its status as in Outcome.
int wait_for(pid_t child);

/// A folder to run gpuc in, cut off from the user's settings. In the suite "device" gpuc runs on the test device under
/// the validation layer, and elsewhere on the CPU.
class Sandbox : public TemporaryFolder {
 public:
  struct WithoutServer {};

  Sandbox();
  /// It does not use the shared server, even if the tests are served.
  explicit Sandbox(WithoutServer tag);

  /// The whole program, in this process.
  Outcome run(const std::vector<std::string>& arguments, std::string_view input = {}) const;

  /// As run(), with these variables in place of `environment`.
  Outcome run_with(const std::map<std::string, std::string, std::less<>>& variables,
                   const std::vector<std::string>& arguments, std::string_view input) const;

  /// As run(), but the test ends unless it succeeds.
  Outcome ok(const std::vector<std::string>& arguments, std::string_view input = {}) const;

  /// A bash script under `set -eo pipefail`, with the built gpuc on its PATH. It is killed after two minutes.
  Outcome shell(const std::string& script) const;
  /// As shell(), but the test ends unless it succeeds.
  Outcome shell_ok(const std::string& script) const;

  /// Starts a program with the folder and environment of shell(), on these stdin, stdout and stderr.
  pid_t start(const std::vector<std::string>& command, const std::array<int, 3>& streams) const;

  /// Whether `probe`, a shell command, succeeds. If not, the test is marked as skipped and should return.
  bool has_or_skip(const std::string& probe) const;

  std::map<std::string, std::string, std::less<>> environment;
};

}  // namespace gpuc::test
