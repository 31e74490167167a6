#include "cli/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>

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

}  // namespace

std::stop_token take_over_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, report_lost_page);
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What our parent ignores, as nohup does, stays ignored.
    struct sigaction inherited{};
    if (sigaction(signal, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) sigaddset(&watched, signal);
  }
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);

  std::stop_source source;
  std::thread([watched, source] {
    int signal = 0;
    if (sigwait(&watched, &signal) != 0) return;
    received = signal;
    source.request_stop();
    std::this_thread::sleep_for(grace);
    die_of(signal);
  }).detach();
  return source.get_token();
}

void die_if_signalled() {
  if (received != 0) die_of(received);
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace gpuc
