#include "cli/supervisor.hpp"

#include <csignal>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/process.hpp"
#include "cli/signals.hpp"
#include "runtime/exit_code.hpp"
#include "term/screen.hpp"

namespace gpuc {
namespace {

// A live view that crashed has left the terminal raw, on its other screen.
void restore_terminal(const Invocation& call, const std::optional<termios>& before) {
  termios now{};
  if (!before || tcgetattr(call.out, &now) != 0 || now.c_lflag == before->c_lflag) return;
  tcsetattr(call.out, TCSANOW, &*before);
  call.print(terminal_reset());
}

// Gives the status that waitpid() had at its end.
int wait_passing_signals(pid_t child, const sigset_t& signals) {
  while (true) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&signals, &info);
    // What a terminal sends reaches the whole process group, but only its leader hears of a hang-up.
    if (signal > 0 && signal != SIGCHLD && (info.si_code != SI_KERNEL || signal == SIGHUP)) kill(child, signal);
    int status = 0;
    if (waitpid(child, &status, WNOHANG | WUNTRACED) != child) continue;
    if (!WIFSTOPPED(status)) return status;
    stop_with(WSTOPSIG(status));
    kill(child, SIGCONT);
  }
}

}  // namespace

std::optional<int> supervise(const Invocation& call) {
  sigset_t signals;
  sigset_t inherited;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH, SIGCHLD}) sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the child's status would be lost.
  sigprocmask(SIG_BLOCK, &signals, &inherited);
  termios settings{};
  const std::optional<termios> terminal = tcgetattr(call.out, &settings) == 0 ? std::optional(settings) : std::nullopt;

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (child == 0 && getppid() != parent) die_of(SIGKILL);
  if (child <= 0) {
    sigprocmask(SIG_SETMASK, &inherited, nullptr);
    return std::nullopt;
  }

  const int status = wait_passing_signals(child, signals);
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  if (!is_crash(WTERMSIG(status))) die_of(WTERMSIG(status));
  return static_cast<int>(reporting_errors(call, [&]() -> ExitCode {
    restore_terminal(call, terminal);
    fail_crashed(WTERMSIG(status));
  }));
}

}  // namespace gpuc
