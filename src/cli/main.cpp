#include <csignal>
#include <span>

#include <fcntl.h>
#include <unistd.h>

#include "cli/program.hpp"
#include "cli/signals.hpp"
#include "matmul/cpu.hpp"

namespace {

// If stdout were closed, the next file opened would take its number and receive its output. Each stand-in is opened the
// wrong way round, so that using it still fails.
void reserve_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  reserve_standard_descriptors();
  gpuc::matmul::steer_blas();
  gpuc::Invocation call{.in = STDIN_FILENO, .out = STDOUT_FILENO, .err = STDERR_FILENO};
  gpuc::take_over_signals(call);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair = *entry;
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos) call.environment.emplace(pair.substr(0, equals), pair.substr(equals + 1));
  }

  const gpuc::ExitCode code = gpuc::run_gpuc({argv + (argc > 0 ? 1 : 0), argv + argc}, call);
  gpuc::die_if_signalled();
  if (code == gpuc::ExitCode::ClosedPipe) gpuc::die_of(SIGPIPE);
  return static_cast<int>(code);
}
