#include "serve/executor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.hpp"
#include "commands/buffer.hpp"

namespace gpuc::serve {

ExitCode run_on_runtime(const ParsedCommand& command, const Invocation& call, Runtime& runtime, pid_t server) {
  const auto work = [&](Job& job) {
    job.log.detail(fmt::format("served by process {}", server));
    command.work(job);
  };
  run_job(*command.options, call, work, &runtime);
  return ExitCode::Success;
}

Executor::Executor(ContextOptions options, const Invocation& server, Log& log)
    : options_(std::move(options)),
      log_(log),
      runtime_(std::make_shared<Runtime>(options_, &buffers_)),
      device_(runtime_->gpu().info()),
      devices_(list_devices()),
      workers_(options_, device_.index, server) {}

std::string Executor::why_declined(const ParsedCommand& command, const Invocation& call) const {
  const DeviceRequest& request = command.options->device;
  if (command.stays_local) return "this command runs locally";
  if (wants_validation(call) && !options_.validation) return "it is not under the validation layer";
  if (command.uses_buffers && request.kind == DeviceRequest::Kind::Auto) return {};
  try {
    const bool is_same_device = choose_device(devices_, request.choice).index == device_.index;
    return is_same_device ? "" : "it has another device, " + device_.name;
  } catch (const Error& error) {
    return error.what();
  }
}

ExitCode Executor::run(const ParsedCommand& command, const Forwarded& job) {
  const Invocation& call = job.call;
  ++running_;
  const std::shared_ptr<Runtime> used = runtime();
  const ExitCode code = reporting_errors(call, [&] {
    return command.runs_user_code ? workers_.run(job, buffers_, [&] { return used->gpu(); })
                                  : run_on_runtime(command, call, *used, getpid());
  });
  const std::optional<Context> gpu = used->gpu_if_ready();
  const bool is_lost = gpu ? gpu->is_lost() : code == ExitCode::NoDevice;
  if (is_lost) replace(used, call);
  ++finished_;
  --running_;
  return code;
}

Json Executor::status() {
  const std::optional<Context> gpu = runtime()->gpu_if_ready();
  const Context::Usage usage = gpu ? gpu->usage() : Context::Usage();
  const Context::Usage of_workers = workers_.usage();
  return {{"pid", getpid()},
          {"device", device_.name},
          {"device_bytes", usage.device_bytes},
          {"jobs", {{"running", running_.load()}, {"finished", finished_.load()}}},
          {"cache",
           {{"hits", usage.kernel_hits + of_workers.kernel_hits},
            {"misses", usage.kernel_misses + of_workers.kernel_misses}}},
          {"buffers", describe_buffers(buffers_)},
          {"lost_buffers", buffers_.lost()}};
}

std::shared_ptr<Runtime> Executor::runtime() {
  const std::scoped_lock lock(mutex_);
  return runtime_;
}

// Every job that was using the lost device calls this. Only the first opens the device again.
void Executor::replace(const std::shared_ptr<Runtime>& lost, const Invocation& call) {
  std::unique_lock lock(mutex_);
  const bool is_first = runtime_ == lost;
  if (is_first) {
    buffers_.lose_all();
    runtime_ = std::make_shared<Runtime>(options_, &buffers_);
    runtime_->warm_up();
  }
  lock.unlock();
  const std::vector<std::string> names = buffers_.lost();
  const std::string news = "the server is opening the device again" +
                           (names.empty() ? "" : "; these buffers went with it: " + join(names, ", "));
  if (is_first) log_.error(news);
  if (!names.empty()) Log(call.err, Verbosity::Quiet, call.stop).error(news);
}

}  // namespace gpuc::serve
