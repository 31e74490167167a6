#pragma once

#include <nlohmann/json.hpp>

#include "support/check.hpp"
#include "support/numpy.hpp"

namespace gpuc::test {

/// A sandbox for `gpuc run`, whose arguments are split at spaces. It has the samples as `samples/`.
struct RunSandbox : Sandbox {
  RunSandbox() { std::filesystem::create_directory_symlink(source_folder() / "samples", path("samples")); }

  Outcome attempt(const std::string& words) const { return run(words_of("run " + words)); }

  /// These end the test unless it succeeds.
  std::string printed(const std::string& words) const { return ok(words_of("run " + words)).out; }
  nlohmann::json report(const std::string& words) const { return nlohmann::json::parse(printed(words + " --json")); }

  void check_matches(const std::string& words) const {
    INFO(words);
    const Outcome outcome = attempt(words);
    CHECK(outcome.err == Holding{" matches "});
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
  }

  void check_refused(const std::string& words, const std::string& cause, int status = 1) const {
    INFO(words);
    const Outcome outcome = attempt(words);
    CHECK(outcome.status == status);
    CHECK(outcome.err == Holding{cause});
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
  }
};

}  // namespace gpuc::test
