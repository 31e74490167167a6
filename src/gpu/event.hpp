#pragma once

#include <memory>
#include <string>
#include <vector>

namespace gpuc {
namespace vk {
class Queue;
struct Submission;
}  // namespace vk

enum class Timed { No, AsWhole, ByStep };

struct Timing {
  std::string name;
  double ms = 0;
};

/// A handle to a submitted batch. Copies share it, and any thread may wait on it.
/// Destroying it neither waits nor cancels.
class Event {
 public:
  bool done() const;
  void wait() const;

  /// These wait, and give device time. They throw unless the batch was timed.
  const std::vector<Timing>& timings() const;
  double device_ms() const;

 private:
  friend class Batch;

  Event(std::shared_ptr<vk::Queue> queue, std::shared_ptr<const vk::Submission> submission)
      : queue_(std::move(queue)), submission_(std::move(submission)) {}

  std::shared_ptr<vk::Queue> queue_;  ///< It keeps the whole engine alive.
  std::shared_ptr<const vk::Submission> submission_;
};

}  // namespace gpuc
