#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "gpu/event.hpp"
#include "gpu/vk/recorder.hpp"

namespace gpuc::vk {

struct Submission {
  std::uint64_t serial = 0;
  Timed timed = Timed::No;
  std::vector<Timing> timings;  ///< Filled in by the time that a wait for it returns.
};

/// A stream of work. It numbers submissions on a timeline semaphore, and holds what each uses until it has
/// finished. Thread-safe; a waiting thread does not hold up the others.
class Queue {
 public:
  Queue(std::shared_ptr<const Device> device, QueueKind kind, Profiler* profiler);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  std::shared_ptr<const Submission> submit(const std::vector<Command>& commands, Timed timed);
  bool done(std::uint64_t serial);
  void wait(std::uint64_t serial);
  bool is_lost() const { return lost_; }
  void wait_all() { wait(submitted_); }

 private:
  struct InFlight {
    std::shared_ptr<Submission> submission;
    std::vector<Command> commands;
    std::unique_ptr<Recorder> recorder;
    double submitted_ms = 0;  ///< On the profiler's clock.
  };

  bool has_timestamps() const { return kind_ == QueueKind::Compute && device_->info().timestamps; }
  void check_alive(VkResult result, std::string_view action);
  void block_until(std::uint64_t serial);

  // These need the lock.
  void send(InFlight& work);
  std::uint64_t retire_finished();
  void publish_timings(const InFlight& work);

  std::shared_ptr<const Device> device_;
  QueueKind kind_;
  Profiler* profiler_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Handle<VkSemaphore, vkDestroySemaphore> timeline_;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<bool> lost_ = false;

  std::mutex mutex_;
  Hazards hazards_;
  std::deque<InFlight> in_flight_;
  std::vector<std::unique_ptr<Recorder>> spare_recorders_;
  double profiled_until_ms_ = 0;
};

}  // namespace gpuc::vk
