#include "commands/job.hpp"

#include <atomic>

#include "base/fail.hpp"
#include "commands/profile_report.hpp"

namespace gpuc {

void Job::warm_up() const {
  if (on_cpu()) {
    log.detail("device: the CPU, as asked");
  } else {
    runtime.warm_up();
  }
}

Context Job::gpu() {
  Context context = runtime.gpu();
  std::call_once(announced_, [&] {
    const DeviceInfo& device = context.info();
    const bool automatic = options.device.kind == DeviceRequest::Kind::Auto;
    if (automatic && device.type == DeviceType::Software) {
      log.notice(fmt::format("no GPU found, so using software Vulkan ({}); see 'gpuc devices'", device.name));
    }
    log.detail(fmt::format("device {}: {} ({}), {}", device.index, device.name, name_of(device.type),
                           automatic ? "the best Vulkan device" : "as asked"));
  });
  return context;
}

std::string Job::device_name() { return on_cpu() ? "cpu" : gpu().info().name; }

void Job::print(std::string_view text) {
  const std::scoped_lock lock(print_mutex_);
  call.print(text);
}

void Job::keep_stdout_for_one(const std::string& path) const {
  if (!call.is_stdout(path)) return;
  if (options.json) fail_usage("--json and the data cannot both go to stdout; name an output file");
  if (options.trace_file && call.is_stdout(*options.trace_file))
    fail_usage("the profile and the data cannot both go to stdout");
}

void run_locally(const GlobalOptions& options, const Invocation& call, Log& log,
                 const std::function<void(Job&)>& command) {
  ContextOptions context{
      .device = options.device.choice, .cache_folder = call.cache_folder(), .max_memory = options.max_memory};
  if (options.profile) context.profiler = std::make_shared<Profiler>();
  std::atomic<std::size_t> complaints = 0;
  if (call.variable("GPUC_VALIDATE").value_or("0") != "0") {
    context.validation = [&](std::string_view message) {
      ++complaints;
      log.error(fmt::format("validation: {}", message));
    };
  }
  std::optional<Output> trace;
  if (options.trace_file) {
    if (options.json && call.is_stdout(*options.trace_file))
      fail_usage("--json and the profile cannot both go to stdout");
    trace.emplace(call.create(*options.trace_file));
  }

  std::optional<Runtime> runtime(std::in_place, context);
  Job job(options, call, *runtime, log);
  command(job);
  profiled(context.profiler.get(), "shut-down", [&] { runtime.reset(); });

  if (trace) {
    trace->write(chrome_trace(*context.profiler));
    trace->commit();
  } else if (options.profile) {
    log.block(profile_table(*context.profiler));
  }
  if (complaints > 0) fail("the validation layer had {} complaints", complaints.load());
}

}  // namespace gpuc
