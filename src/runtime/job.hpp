#pragma once

#include <cmath>
#include <functional>
#include <mutex>

#include "io/buffer_name.hpp"
#include "io/invocation.hpp"
#include "runtime/global_options.hpp"
#include "runtime/runtime.hpp"
#include "term/log.hpp"

namespace gpuc {

/// The milliseconds that the part of a job which the device could do would take on each side, the device being open.
struct Estimate {
  double cpu_ms = 0;
  double device_ms = 0;      ///< On a discrete GPU with tensor cores.
  double arithmetic_ms = 0;  ///< The part of that which a slower GPU lengthens.

  /// Once it is known what kind of device it is.
  double device_ms_on(const DeviceInfo& device) const;
};

/// The speed-up that this many threads give. It is less than their number, as they share caches, memory and often
/// cores.
inline double speed_up(std::size_t threads) { return std::pow(static_cast<double>(threads), 2.0 / 3); }

/// One run of a command: everything it may use besides its own options. It borrows the options, the invocation, the
/// runtime and the log, which must outlive it. The command's threads may share it, but must not call
/// move_to_device_for() while another uses it.
class Job {
 public:
  Job(const GlobalOptions& global_options, const Invocation& invocation, Runtime& device, Log& messages,
      Profiler* profiler = nullptr);

  bool cpu_was_asked() const { return options.device.kind == DeviceRequest::Kind::Cpu; }

  /// For work that has no CPU path: starts to open the device. `what` names it for -v.
  void use_vulkan(std::string_view what);

  /// For work that has a CPU path: starts to open the device, unless the CPU was asked for, or the choice is automatic
  /// and the CPU would finish first. Only the first call of use_vulkan() or place() counts.
  void place(const Estimate& estimate);

  bool is_placed() const { return is_placed_; }

  /// Starts to open the device if it was asked for, so that place() may come later.
  void warm_up() const;

  /// Whether the CPU path does the work. An automatic choice waits here to learn if there is a GPU.
  bool on_cpu();

  /// False only if on_cpu() is sure to be true. It never waits.
  bool may_use_device() const { return placement_ != Placement::Cpu; }

  /// The open device. The first call tells the user which it is, if they asked or would be surprised.
  Context gpu();

  /// What a device lacks for some work, to follow "has no". Empty if it can do it.
  using Lack = std::function<std::string(const DeviceInfo&)>;
  enum class Fallback { Cpu, SoftwareVulkan };

  /// Makes gpu() the best device that can do the work, unless the user named one. If none can, gives the reason.
  /// Software Vulkan is considered only for work that has no CPU path.
  std::string move_to_device_for(const Lack& lack, Fallback fallback);

  /// The same for the user's shader, by its SPIR-V capabilities. Throws a device error if no device has them.
  void move_to_device_for_shader(const std::string& name, std::span<const std::uint32_t> capabilities);

  /// For reports.
  std::string device_name();

  /// The buffer that a path such as "@weights" names, if it does. As an input, a file of that name comes second.
  std::optional<AnnotatedArray> buffer_at(const std::string& path) const;

  /// Throws unless the job is served.
  NamedBuffers& buffers() const;

  /// To stdout, in one piece even if other threads print too.
  void print(std::string_view text);

  /// Null unless --profile was given.
  Profiler* profiler() const { return profiler_; }

  /// Throws a usage error if data written to `path` would share stdout with a report.
  void keep_stdout_for_one(const std::string& path) const;

  const GlobalOptions& options;
  const Invocation& call;
  Runtime& runtime;
  Log& log;

 private:
  enum class Placement { Vulkan, Cpu, GpuIfAny };

  Profiler* profiler_;
  std::atomic<Placement> placement_;
  std::string reason_ = "the best Vulkan device";
  Estimate estimate_;
  std::optional<Context> other_gpu_;
  std::size_t memory_cap_;
  std::atomic<bool> is_placed_ = false;
  std::once_flag placed_;
  std::once_flag device_chosen_;
  std::once_flag announced_;
  std::mutex print_mutex_;
};

/// Throws a usage error if more than one input is to be read from stdin.
void require_one_stdin_reader(std::ptrdiff_t readers);

/// Ends a command that went on after bad inputs. If there were any, it gives their count and throws AlreadyReported.
void report_failures(std::size_t failures, std::size_t inputs, Log& log);

/// Thrown by a command that has already said what went wrong.
struct AlreadyReported : Error {
  AlreadyReported() : Error(ErrorKind::Job, "failed") {}
};

ContextOptions context_options(const GlobalOptions& options, const Invocation& call);
bool wants_validation(const Invocation& call);

/// Runs a command, and reports its profile. Without a shared Runtime it has its own, which is closed at the end.
void run_job(const GlobalOptions& options, const Invocation& call, const std::function<void(Job&)>& command,
             Runtime* shared = nullptr);

}  // namespace gpuc
