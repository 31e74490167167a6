#include "runtime/job.hpp"

#include "base/fail.hpp"
#include "runtime/profile_report.hpp"

namespace gpuc {
namespace {

constexpr double opening_ms = 220;  // To open and close a GPU.

}  // namespace

// Against 20 TFLOP/s. An older discrete card does about 5, and an integrated one 0.4.
double Estimate::device_ms_on(const DeviceInfo& device) const {
  const bool is_recent = !device.tensor_cores.empty();
  const double slowdown = device.type == DeviceType::Discrete ? (is_recent ? 1 : 4) : (is_recent ? 10 : 50);
  return device_ms + (slowdown - 1) * arithmetic_ms;
}

Job::Job(const GlobalOptions& global_options, const Invocation& invocation, Runtime& device, Log& messages,
         Profiler* profiler)
    : options(global_options),
      call(invocation),
      runtime(device),
      log(messages),
      profiler_(profiler),
      placement_(cpu_was_asked() ? Placement::Cpu : Placement::Vulkan),
      memory_cap_(options.max_memory.value_or(SIZE_MAX)) {
  if (const std::optional<std::size_t> shared = runtime.options().max_memory; shared && runtime.is_served())
    memory_cap_ = std::min(memory_cap_, *shared - std::min(*shared, buffers().bytes()));
}

void Job::use_vulkan(std::string_view what) {
  if (cpu_was_asked()) fail_usage("{} always uses Vulkan, so it cannot go with --device cpu", what);
  std::call_once(placed_, [&] {
    is_placed_ = true;
    reason_ = fmt::format("the best Vulkan device, which {} always uses", what);
    runtime.warm_up();
  });
}

void Job::place(const Estimate& estimate) {
  std::call_once(placed_, [&] {
    if (cpu_was_asked()) return log.detail("device: the CPU, as asked");
    if (options.device.kind == DeviceRequest::Kind::Auto) {
      const double device_ms = estimate.device_ms + (runtime.is_served() ? 0 : opening_ms);
      reason_ = fmt::format("by estimate the CPU takes {:.1f} ms, and a GPU {:.1f} ms{}", estimate.cpu_ms, device_ms,
                            runtime.is_served() ? "" : " with its opening");
      estimate_ = estimate;
      placement_ = estimate.cpu_ms <= device_ms ? Placement::Cpu : Placement::GpuIfAny;
    }
    if (may_use_device()) {
      runtime.warm_up();
    } else {
      log.detail("device: the CPU, since " + reason_);
    }
    reason_ = "since " + reason_;
  });
  is_placed_ = true;
}

void Job::warm_up() const {
  if (options.device.kind == DeviceRequest::Kind::Vulkan) runtime.warm_up();
}

// The CPU paths are faster than software Vulkan.
bool Job::on_cpu() {
  if (placement_ != Placement::GpuIfAny) return !may_use_device();
  std::call_once(device_chosen_, [&] {
    std::string lack;
    try {
      const DeviceInfo device = runtime.gpu().info();
      if (device.type == DeviceType::Software) {
        lack = "there is no GPU, and it is faster than software Vulkan";
      } else if (const double ms = estimate_.device_ms_on(device); ms > estimate_.cpu_ms) {
        lack = fmt::format("by estimate it takes {:.1f} ms, and {} {:.1f} ms", estimate_.cpu_ms, device.name, ms);
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Device) throw;
      lack = error.what();
    }
    if (!lack.empty()) log.detail("device: the CPU, since " + lack);
    placement_ = lack.empty() ? Placement::Vulkan : Placement::Cpu;
  });
  return !may_use_device();
}

Context Job::gpu() {
  const Context context = runtime.gpu();
  std::call_once(announced_, [&] {
    const DeviceInfo& device = context.info();
    const bool automatic = options.device.kind == DeviceRequest::Kind::Auto;
    if (automatic && device.type == DeviceType::Software) {
      log.notice(fmt::format("no GPU found, so using software Vulkan ({}); see 'gpuc devices'", device.name));
    }
    log.detail(fmt::format("device {}: {} ({}), {}", device.index, device.name, name_of(device.type),
                           automatic ? reason_ : "as asked"));
  });
  return other_gpu_.value_or(context).planning_for(memory_cap_);
}

std::string Job::move_to_device_for(const Lack& lack, Fallback fallback) {
  other_gpu_.reset();
  const DeviceInfo own = gpu().info();
  if (lack(own).empty()) return {};
  std::string reason = fmt::format("{} has no {}", own.name, lack(own));
  const bool may_be_any = std::holds_alternative<BestDevice>(options.device.choice);
  if (!may_be_any && !std::holds_alternative<BestHardware>(options.device.choice)) return reason;

  std::vector<DeviceInfo> able = list_devices();
  std::erase_if(able, [&](const DeviceInfo& device) {
    const bool is_allowed = device.type != DeviceType::Software || (may_be_any && fallback == Fallback::SoftwareVulkan);
    return device.index == own.index || !is_allowed || !device.why_unusable.empty() || !lack(device).empty();
  });
  if (able.empty()) return reason;
  other_gpu_ = runtime.other_gpu(choose_device(able, BestDevice{}).index);
  log.notice(fmt::format("{}, so {} does this", reason, other_gpu_->info().name));
  return {};
}

void Job::move_to_device_for_shader(const std::string& name, std::span<const std::uint32_t> capabilities) {
  const std::string reason = move_to_device_for(
      [&](const DeviceInfo& device) { return missing_capability(device, capabilities); }, Fallback::SoftwareVulkan);
  if (!reason.empty()) fail_device("{}: {}, which this shader uses", name, reason);
}

std::string Job::device_name() { return on_cpu() ? "cpu" : gpu().info().name; }

std::optional<AnnotatedArray> Job::buffer_at(const std::string& path) const {
  const std::optional<std::string> name = buffer_name(path);
  std::error_code ignored;
  if (!name || (!(runtime.is_served() && buffers().has(*name)) && std::filesystem::exists(call.resolve(path), ignored)))
    return std::nullopt;
  return with_context(path, [&] { return buffers().get(*name); });
}

NamedBuffers& Job::buffers() const {
  if (cpu_was_asked()) fail_usage("named buffers are on a Vulkan device, so they cannot go with --device cpu");
  if (!runtime.is_served())
    fail(
        "named buffers need a server that takes this command; start one with 'gpuc serve --detach', or see why not "
        "with -v");
  return *runtime.buffers();
}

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

void require_one_stdin_reader(std::ptrdiff_t readers) {
  if (readers > 1) fail_usage("only one input can come from stdin");
}

void report_failures(std::size_t failures, std::size_t inputs, Log& log) {
  if (failures == 0) return;
  if (inputs > 1) log.notice(fmt::format("{} of {} failed", failures, inputs));
  throw AlreadyReported();
}

ContextOptions context_options(const GlobalOptions& options, const Invocation& call) {
  return {.device = options.device.choice, .cache_folder = call.cache_folder(), .max_memory = options.max_memory};
}

bool wants_validation(const Invocation& call) { return call.variable("GPUC_VALIDATE").value_or("0") != "0"; }

void run_job(const GlobalOptions& options, const Invocation& call, const std::function<void(Job&)>& command,
             Runtime* shared) {
  Log log(call.err, options.verbosity, call.stop);
  ContextOptions context = context_options(options, call);
  if (options.profile) context.profiler = std::make_shared<Profiler>();
  std::atomic<std::size_t> complaints = 0;
  if (wants_validation(call)) {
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

  std::optional<Runtime> own;
  Job job(options, call, shared ? *shared : own.emplace(context), log, context.profiler.get());
  command(job);
  profiled(context.profiler.get(), "shut-down", [&] { own.reset(); });

  if (trace) {
    trace->write(chrome_trace(*context.profiler));
    trace->commit();
  } else if (options.profile) {
    log.block(profile_table(*context.profiler));
  }
  if (complaints > 0) fail("the validation layer had {} complaints", complaints.load());
}

}  // namespace gpuc
