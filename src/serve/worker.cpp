#include "serve/worker.hpp"

#include <csignal>
#include <thread>

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "serve/buffer_copy.hpp"
#include "serve/forwarded.hpp"

namespace gpuc::serve {
namespace {

// The server's named buffers as a worker sees them: each call is a request over the socket.
class RemoteBuffers final : public NamedBuffers {
 public:
  RemoteBuffers(const Descriptor& socket, std::function<Context()> gpu) : socket_(socket), gpu_(std::move(gpu)) {}

  bool has(const std::string& name) const override { return ask({"has", name}).words[1] == "1"; }
  AnnotatedArray get(const std::string& name) const override { return receive_buffer(ask({"get", name}), gpu_()); }
  std::size_t bytes() const override { return parse_count(ask({"bytes"}).words[1]).value_or(0); }

  void put(const Context& /*gpu*/, const std::string& name, const AnnotatedArray& array) override {
    const std::scoped_lock lock(mutex_);
    send_buffer(socket_, {"put", name}, array);
    answer();
  }

 private:
  Message ask(const std::vector<std::string>& words) const {
    const std::scoped_lock lock(mutex_);
    send_message(socket_, words);
    return answer();
  }

  Message answer() const {
    std::optional<Message> message = receive_message(socket_, INT32_MAX);
    if (message && message->is("error", 1)) fail("{}", message->words[1]);
    if (!message || !message->is("ok", 1)) throw Error(ErrorKind::Cancelled, "the server has let go of this job");
    return *std::move(message);
  }

  const Descriptor& socket_;
  std::function<Context()> gpu_;
  mutable std::mutex mutex_;
};

// SIGTERM cancels the job, and ends the process even if that is stuck in the driver.
void terminate_on_hang_up(int socket) {
  std::thread([socket] {
    pollfd request{socket, POLLRDHUP, 0};
    while (poll(&request, 1, -1) <= 0) continue;
    kill(getpid(), SIGTERM);
  }).detach();
}

}  // namespace

void run_worker(const CommandParser& parse_command, Job& job) {
  prctl(PR_SET_NAME, "gpuc-worker");
  const Descriptor socket = Descriptor::borrow(job.call.in);
  terminate_on_hang_up(socket.get());
  std::optional<Runtime> runtime;
  RemoteBuffers buffers(socket, [&] { return runtime->gpu(); });
  runtime.emplace(job.runtime.options(), &buffers);
  runtime->warm_up();
  ThreadPool threads;  // A job that runs in it takes its helpers from it too.

  for (bool is_usable = true; is_usable;) {
    std::optional<Message> message = receive_message(socket, INT32_MAX);
    if (!message || message->words.size() < 2) return;
    const auto client = narrow<pid_t>(parse_count(message->words[1]).value_or(0));
    std::optional<Forwarded> forwarded = Forwarded::from(*std::move(message), client);
    if (!forwarded) return;
    forwarded->call.stop = job.call.stop;
    ExitCode code = ExitCode::Failed;
    const auto run = [&] {
      const std::stop_callback on_cancel(job.call.stop, [&] { forwarded->hang_up(); });
      return run_on_runtime(parse_command(forwarded->arguments, forwarded->call), forwarded->call, *runtime, getppid());
    };
    threads.start([&] { code = reporting_errors(forwarded->call, run); }).wait();
    forwarded.reset();
    const std::optional<Context> gpu = runtime->gpu_if_ready();
    const Context::Usage usage = gpu ? gpu->usage() : Context::Usage();
    is_usable = code != ExitCode::NoDevice;
    send_message(socket, {"exit", std::to_string(static_cast<int>(code)), std::to_string(usage.kernel_hits),
                          std::to_string(usage.kernel_misses)});
  }
}

}  // namespace gpuc::serve
