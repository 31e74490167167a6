#include "cli/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>

#include <pthread.h>
#include <unistd.h>

namespace gpuc {
namespace {

constexpr std::chrono::milliseconds grace(400);

std::atomic<int> received = 0;

// Large inputs are mapped, so this is how the kernel says that one of them could not be read.
void report_lost_page(int /*signal*/) {
  constexpr std::string_view message = "gpuc: an input file shrank, or its disk failed, while it was being read\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

// Blocks them, so that only sigwait sees them. What our parent ignores, as nohup does, stays ignored.
sigset_t claim(std::initializer_list<int> signals) {
  sigset_t claimed;
  sigemptyset(&claimed);
  for (const int signal : signals) {
    struct sigaction inherited{};
    if (sigaction(signal, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) sigaddset(&claimed, signal);
  }
  pthread_sigmask(SIG_BLOCK, &claimed, nullptr);
  return claimed;
}

void take_default_action(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  // In this order, one that was pending already does not stop the process a second time.
  std::raise(signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  pthread_sigmask(SIG_BLOCK, &only, nullptr);
}

}  // namespace

void take_over_signals(Invocation& call) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, report_lost_page);
  const sigset_t ending = claim({SIGINT, SIGTERM, SIGHUP, SIGQUIT});
  const sigset_t suspending = claim({SIGTSTP});

  const std::stop_source source;
  call.stop = source.get_token();
  std::thread([ending, source] {
    int signal = 0;
    if (sigwait(&ending, &signal) != 0) return;
    received = signal;
    // What listens for the request runs on the thread that makes it, and may get stuck.
    std::thread([source] { source.request_stop(); }).detach();
    std::this_thread::sleep_for(grace);
    die_of(signal);
  }).detach();

  call.suspension = std::make_shared<Suspension>();
  std::thread([suspending, suspension = call.suspension] {
    for (int signal = 0; sigwait(&suspending, &signal) == 0;) suspension->suspend([] { take_default_action(SIGTSTP); });
  }).detach();
}

void die_if_signalled() {
  if (received != 0) die_of(received);
}

void stop_with(int signal) { take_default_action(signal); }

void die_of(int signal) {
  take_default_action(signal);
  std::_Exit(128 + signal);
}

}  // namespace gpuc
