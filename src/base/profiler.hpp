#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "base/timing.hpp"

namespace gpuc {

/// Collects how long each stage of a job took. Thread-safe.
class Profiler {
 public:
  enum class Clock { Host, Device };

  struct Span {
    std::string name;
    Clock clock;
    double start_ms;  ///< Since the profiler was made.
    double duration_ms;
    std::int64_t thread = 0;  ///< 0 for the device.
  };

  double now_ms() const { return since_start_.elapsed_ms(); }
  void add(Span span);

  /// In order of their start.
  std::vector<Span> spans() const;

 private:
  Stopwatch since_start_;
  mutable std::mutex mutex_;
  std::vector<Span> spans_;
};

/// Records its own lifetime as a span on the host. The profiler must outlive it. With a null one it does nothing.
class ProfiledStage {
 public:
  ProfiledStage(Profiler* profiler, std::string name);
  ProfiledStage(const ProfiledStage&) = delete;
  ProfiledStage& operator=(const ProfiledStage&) = delete;
  ~ProfiledStage();

 private:
  Profiler* profiler_;
  std::string name_;
  double start_ms_;
};

/// Runs `work` as a stage, and returns its result.
template <class Work>
auto profiled(Profiler* profiler, std::string name, const Work& work) {
  const ProfiledStage stage(profiler, std::move(name));
  return work();
}

}  // namespace gpuc
