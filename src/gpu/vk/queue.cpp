#include "gpu/vk/queue.hpp"

#include <limits>

#include "base/timing.hpp"

namespace gpuc::vk {
namespace {

// A caller that runs this far ahead of the device is made to wait, which bounds the memory that queued work holds.
constexpr std::uint64_t max_in_flight = 64;

std::string name_of_whole(const std::vector<Command>& commands) {
  return commands.size() == 1 ? commands[0].name : "batch";
}

}  // namespace

Queue::Queue(std::shared_ptr<const Device> device, QueueKind kind, Profiler* profiler)
    : device_(std::move(device)), kind_(kind), profiler_(profiler) {
  vkGetDeviceQueue(device_->handle(), device_->queue_family(kind), 0, &queue_);
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
  timeline_ = {device_->handle(), vkCreateSemaphore, info, "create a semaphore"};
}

Queue::~Queue() { vkQueueWaitIdle(queue_); }

std::shared_ptr<const Submission> Queue::submit(const std::vector<Command>& commands, Timed timed) {
  if (const std::uint64_t ahead = submitted_; ahead >= max_in_flight) block_until(ahead - max_in_flight + 1);
  const std::scoped_lock lock(mutex_);
  retire_finished();

  // Timing a transfer queue would stall it, and the profile has its copies on the host's clock.
  if (profiler_ && kind_ == QueueKind::Compute) timed = Timed::ByStep;
  auto submission = std::make_shared<Submission>(Submission{submitted_ + 1, timed});
  InFlight work{submission, commands};
  if (spare_recorders_.empty()) spare_recorders_.push_back(std::make_unique<Recorder>(*device_, kind_));
  work.recorder = std::move(spare_recorders_.back());
  spare_recorders_.pop_back();

  // With no timestamps, the best we can do is to run the batch alone and watch the clock.
  const bool host_timed = submission->timed != Timed::No && !has_timestamps() && !commands.empty();
  if (host_timed) block_until(submitted_);
  const Stopwatch watch;
  send(work);
  in_flight_.push_back(std::move(work));
  if (host_timed) {
    block_until(submitted_);
    submission->timings = {{name_of_whole(commands), watch.elapsed_ms()}};
  }
  return submission;
}

bool Queue::done(std::uint64_t serial) {
  const std::scoped_lock lock(mutex_);
  return retire_finished() >= serial;
}

void Queue::wait(std::uint64_t serial) {
  block_until(serial);
  const std::scoped_lock lock(mutex_);
  retire_finished();
}

// After a loss, drivers may report success for work that never ran, so one loss fails every later call.
void Queue::check_alive(VkResult result, std::string_view action) {
  if (result == VK_ERROR_DEVICE_LOST) lost_ = true;
  check(lost_ ? VK_ERROR_DEVICE_LOST : result, action);
}

void Queue::block_until(std::uint64_t serial) {
  const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, timeline_.address(), &serial};
  constexpr auto forever = std::numeric_limits<std::uint64_t>::max();
  check_alive(lost_ ? VK_ERROR_DEVICE_LOST : vkWaitSemaphores(device_->handle(), &info, forever), "finish the work");
}

void Queue::send(InFlight& work) {
  try {
    const Timed timestamps = has_timestamps() ? work.submission->timed : Timed::No;
    VkCommandBuffer buffer = work.recorder->record(work.commands, hazards_, timestamps);
    const VkTimelineSemaphoreSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .signalSemaphoreValueCount = 1,
                                               .pSignalSemaphoreValues = &work.submission->serial};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &signal,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &buffer,
                            .signalSemaphoreCount = 1,
                            .pSignalSemaphores = timeline_.address()};
    if (profiler_) work.submitted_ms = profiler_->now_ms();
    check_alive(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit work");
    ++submitted_;
  } catch (...) {
    hazards_.force_barrier();
    throw;
  }
}

std::uint64_t Queue::retire_finished() {
  std::uint64_t finished = 0;
  check_alive(vkGetSemaphoreCounterValue(device_->handle(), timeline_.get(), &finished), "finish the work");
  // Some drivers release every waiter of a lost device by setting the counter to its maximum.
  if (finished > submitted_) check_alive(VK_ERROR_DEVICE_LOST, "finish the work");
  for (; !in_flight_.empty() && in_flight_.front().submission->serial <= finished; in_flight_.pop_front()) {
    InFlight& work = in_flight_.front();
    for (const Command& command : work.commands) {
      for (const Range& range : command.ranges) {
        if (range.written) range.buffer->invalidate();
      }
    }
    if (work.submission->timed != Timed::No) publish_timings(work);
    spare_recorders_.push_back(std::move(work.recorder));
  }
  return finished;
}

void Queue::publish_timings(const InFlight& work) {
  std::vector<Timing>& timings = work.submission->timings;
  if (has_timestamps() && work.submission->timed == Timed::AsWhole) {
    timings = {{name_of_whole(work.commands), work.recorder->durations(1)[0]}};
  } else if (has_timestamps()) {
    const std::vector<double> durations = work.recorder->durations(work.commands.size());
    for (std::size_t i = 0; i < durations.size(); ++i) timings.push_back({work.commands[i].name, durations[i]});
  }
  if (!profiler_) return;
  // The two clocks are not calibrated, so a batch is drawn from when it was sent, or from when the last one ended.
  profiled_until_ms_ = std::max(profiled_until_ms_, work.submitted_ms);
  for (const Timing& timing : timings) {
    profiler_->add({timing.name, Profiler::Clock::Device, profiled_until_ms_, timing.ms});
    profiled_until_ms_ += timing.ms;
  }
}

}  // namespace gpuc::vk
