#pragma once

#include <functional>
#include <mutex>

#include "base/error.hpp"
#include "commands/global_options.hpp"
#include "commands/invocation.hpp"
#include "commands/runtime.hpp"

namespace gpuc {

/// One run of a command: everything it may use besides its own options.
class Job {
 public:
  Job(const GlobalOptions& global_options, const Invocation& invocation, Runtime& device, Log& messages)
      : options(global_options), call(invocation), runtime(device), log(messages) {}

  bool on_cpu() const { return options.device.kind == DeviceRequest::Kind::Cpu; }

  /// Starts to open the device, unless the work is for the CPU.
  void warm_up() const;

  /// The open device. The first call tells the user which it is, if they asked or would be surprised.
  Context gpu();

  /// For reports.
  std::string device_name();

  /// To stdout, in one piece even if other threads print too.
  void print(std::string_view text);

  /// Null unless --profile was given.
  Profiler* profiler() const { return runtime.options().profiler.get(); }

  /// Throws a usage error if data written to `path` would share stdout with a report.
  void keep_stdout_for_one(const std::string& path) const;

  const GlobalOptions& options;
  const Invocation& call;
  Runtime& runtime;
  Log& log;

 private:
  std::once_flag announced_;
  std::mutex print_mutex_;
};

/// Thrown by a command that has already said what went wrong.
struct AlreadyReported : Error {
  AlreadyReported() : Error(ErrorKind::Job, "failed") {}
};

/// Runs a command with a Runtime of its own, then closes the device and reports the profile.
void run_locally(const GlobalOptions& options, const Invocation& call, Log& log,
                 const std::function<void(Job&)>& command);

}  // namespace gpuc
