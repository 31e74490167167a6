#include "serve/worker_pool.hpp"

#include <csignal>
#include <thread>

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "base/timing.hpp"
#include "serve/buffer_copy.hpp"

namespace gpuc::serve {
namespace {

void answer_question(const Descriptor& socket, Message question, BufferStore& buffers,
                     const std::function<Context()>& gpu) {
  const std::string name = question.words.size() > 1 ? question.words[1] : "";
  try {
    if (question.is("get", 1)) {
      send_buffer(socket, {"ok"}, buffers.get(name));
    } else if (question.is("put", 2)) {
      buffers.put(gpu(), name, receive_buffer(std::move(question), gpu()));
      send_message(socket, {"ok", ""});
    } else if (question.is("has", 1)) {
      send_message(socket, {"ok", buffers.has(name) ? "1" : "0"});
    } else {
      send_message(socket, {"ok", std::to_string(buffers.bytes())});
    }
  } catch (const Error& error) {
    send_message(socket, {"error", error.what()});
  }
}

}  // namespace

WorkerPool::Worker::Worker(const std::vector<std::string>& words, const std::vector<std::string>& environment,
                           int log) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_errno("a worker", "start it");
  socket = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  pid_ = spawn({words, environment, {other_end.get(), log, log}, ".", true});
}

// The worker gets a second to remove its unfinished outputs, and is then killed.
int WorkerPool::Worker::end() {
  constexpr double timeout_ms = 1000;
  if (pid_ == 0) return 0;
  shutdown(socket.get(), SHUT_RDWR);
  int status = 0;
  for (const Stopwatch watch; waitpid(pid_, &status, WNOHANG) == 0;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (watch.elapsed_ms() > timeout_ms) kill(pid_, SIGKILL);
  }
  pid_ = 0;
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

WorkerPool::WorkerPool(const ContextOptions& options, std::size_t device_index, const Invocation& server)
    : words_{"/proc/self/exe", "serve", "--worker", fmt::format("--device={}", device_index)}, log_(server.err) {
  if (options.max_memory) words_.push_back(fmt::format("--max-memory={}", *options.max_memory));
  // The drivers read the process's own variables, whatever the invocation has.
  for (const auto& [name, value] : server.environment) environment_.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair = *entry;
    if (!server.environment.contains(pair.substr(0, pair.find('=')))) environment_.emplace_back(pair);
  }
}

ExitCode WorkerPool::run(const Forwarded& job, BufferStore& buffers, const std::function<Context()>& gpu) {
  const Invocation& call = job.call;
  std::vector<std::string> words = job.words;
  words[1] = std::to_string(call.client->pid);
  const std::array streams{call.in, call.out, call.err};
  std::unique_ptr<Worker> worker = take_idle();
  // An idle one may have been killed meanwhile.
  if (!worker || !send_message(worker->socket, words, streams)) {
    worker = std::make_unique<Worker>(words_, environment_, log_);
    send_message(worker->socket, words, streams);
  }

  std::optional<Message> message;
  {
    const std::stop_callback on_cancel(call.stop, [&] { shutdown(worker->socket.get(), SHUT_RDWR); });
    while (true) {
      message = receive_message(worker->socket, INT32_MAX);
      if (!message || message->is("exit", 3) || call.stop.stop_requested()) break;
      answer_question(worker->socket, *std::move(message), buffers, gpu);
    }
  }
  throw_if_cancelled(call.stop);
  if (!message) {
    const int signal = worker->end();
    if (is_crash(signal)) fail_crashed(signal);
    fail("the server's worker was ended before the job was; it may have run out of memory");
  }
  const auto number = [&](std::size_t word) { return parse_count(message->words[word]).value_or(0); };
  const auto code = static_cast<ExitCode>(number(1));
  if (code != ExitCode::NoDevice) keep(std::move(worker), {0, number(2), number(3)});
  return code;
}

Context::Usage WorkerPool::usage() const {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

std::unique_ptr<WorkerPool::Worker> WorkerPool::take_idle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void WorkerPool::keep(std::unique_ptr<Worker> worker, const Context::Usage& usage) {
  const std::size_t most_idle = std::clamp<std::size_t>(available_threads(), 2, 8);
  const std::scoped_lock lock(mutex_);
  usage_.kernel_hits += usage.kernel_hits - worker->usage.kernel_hits;
  usage_.kernel_misses += usage.kernel_misses - worker->usage.kernel_misses;
  worker->usage = usage;
  if (idle_.size() < most_idle) idle_.push_back(std::move(worker));
}

}  // namespace gpuc::serve
