#include "cli/process.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include "base/host_memory.hpp"
#include "cli/program.hpp"
#include "cli/signals.hpp"
#include "cli/supervisor.hpp"
#include "matmul/cpu.hpp"

namespace gpuc {
namespace {

// If stdout were closed, the next file opened would take its number and receive its output. Each stand-in is opened the
// wrong way round, so that using it still fails.
void reserve_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// The user's GLSL can crash the compiler or the driver, and so can a lack of address space. This is asked before any
// thread starts, and so before the words are parsed; a needless yes costs only a fork.
bool may_crash(const std::vector<std::string>& arguments) {
  const bool is_server = !arguments.empty() && arguments[0] == "serve";
  const bool may_have_glsl = std::ranges::any_of(arguments, [](const std::string& word) {
    return word == "run" || word == "view" || word.starts_with("--expr") || word.starts_with("--preset");
  });
  return !is_server && (may_have_glsl || address_space_limit());
}

}  // namespace

int run_process(int argc, char** argv) {
  reserve_standard_descriptors();
  matmul::steer_blas();
  const std::vector<std::string> arguments(argv + (argc > 0 ? 1 : 0), argv + argc);
  Invocation call{.in = STDIN_FILENO, .out = STDOUT_FILENO, .err = STDERR_FILENO};
  if (may_crash(arguments)) {
    if (const std::optional<int> status = supervise(call)) return *status;
  }

  take_over_signals(call);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair = *entry;
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos) call.environment.emplace(pair.substr(0, equals), pair.substr(equals + 1));
  }

  const ExitCode code = run_gpuc(arguments, call);
  die_if_signalled();
  if (code == ExitCode::ClosedPipe) die_of(SIGPIPE);
  return static_cast<int>(code);
}

}  // namespace gpuc
