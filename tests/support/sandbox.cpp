#include "support/sandbox.hpp"

#include <csignal>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/program.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/server.hpp"

namespace gpuc::test {
namespace {

/// Standard streams that are files in memory.
class Streams {
 public:
  explicit Streams(std::string_view input) {
    write_all(in.get(), bytes_of(input), "stdin");
    lseek(in.get(), 0, SEEK_SET);
  }

  Outcome outcome(int status) const {
    Outcome outcome{status, contents(out), contents(err)};
    if (outcome.err.find("validation:") != std::string::npos) FAIL_CHECK(outcome.err);
    return outcome;
  }

  Descriptor in{memfd_create("in", MFD_CLOEXEC)};
  Descriptor out{memfd_create("out", MFD_CLOEXEC)};
  Descriptor err{memfd_create("err", MFD_CLOEXEC)};

 private:
  static std::string contents(const Descriptor& file) { return read_file(fmt::format("/proc/self/fd/{}", file.get())); }
};

Outcome required(Outcome outcome, const std::string& command) {
  REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.err);
  return outcome;
}

}  // namespace

std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  for (const std::string_view word : split(line, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

int wait_for(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child) throw std::runtime_error("cannot wait for a child");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Sandbox::Sandbox() : Sandbox(WithoutServer()) {
  if (in_device_suite() && tests_are_served()) environment["GPUC_SOCKET"] = shared_server();
}

Sandbox::Sandbox(WithoutServer /*tag*/)
    : environment{{"GPUC_DEVICE", in_device_suite() ? device_name() : "cpu"},
                  {"GPUC_VALIDATE", in_device_suite() && validating() ? "1" : "0"},
                  {"GPUC_CACHE_DIR", shared_cache_folder()},
                  {"GPUC_SOCKET", path(".socket")},
                  {"XDG_CONFIG_HOME", path(".config")}} {}

Outcome Sandbox::run(const std::vector<std::string>& arguments, std::string_view input) const {
  return run_with(environment, arguments, input);
}

Outcome Sandbox::run_with(const std::map<std::string, std::string, std::less<>>& variables,
                          const std::vector<std::string>& arguments, std::string_view input) const {
  const Streams streams(input);
  const Invocation call{.in = streams.in.get(),
                        .out = streams.out.get(),
                        .err = streams.err.get(),
                        .working_directory = root(),
                        .environment = variables};
  return streams.outcome(static_cast<int>(run_gpuc(arguments, call)));
}

Outcome Sandbox::ok(const std::vector<std::string>& arguments, std::string_view input) const {
  return required(run(arguments, input), "gpuc " + join(arguments, " "));
}

Outcome Sandbox::shell(const std::string& script) const {
  const Streams streams({});
  const pid_t child = start({"timeout", "--signal=KILL", "120", "bash", "-eo", "pipefail", "-c", script},
                            {streams.in.get(), streams.out.get(), streams.err.get()});
  return streams.outcome(wait_for(child));
}

pid_t Sandbox::start(const std::vector<std::string>& command, const std::array<int, 3>& streams) const {
  // The system's folders come before the rest, where a program may go by the name of one of the reference tools.
  const char* inherited = std::getenv("PATH");
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::vector<std::string> words{
      "env", "--default-signal",
      fmt::format("PATH={}:/usr/bin:/bin:{}", programs.string(), inherited ? inherited : "")};
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());

  std::vector<std::string> inherited_environment;
  for (char** entry = environ; *entry != nullptr; ++entry) inherited_environment.emplace_back(*entry);
  return spawn({words, inherited_environment, streams, root()});
}

Outcome Sandbox::shell_ok(const std::string& script) const { return required(shell(script), script); }

bool Sandbox::has_or_skip(const std::string& probe) const {
  const bool works = shell(probe).status == 0;
  if (!works) skip(fmt::format("'{}' fails here", probe));
  return works;
}

}  // namespace gpuc::test
