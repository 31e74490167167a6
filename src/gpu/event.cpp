#include "gpu/event.hpp"

#include "base/fail.hpp"
#include "gpu/vk/engine.hpp"

namespace gpuc {

bool Event::done() const { return engine_->queue().done(submission_->serial); }

void Event::wait() const { engine_->queue().wait(submission_->serial); }

const std::vector<Timing>& Event::timings() const {
  if (!submission_->timed) fail("this batch was not timed");
  wait();
  return submission_->timings;
}

double Event::device_ms() const {
  double total = 0;
  for (const Timing& timing : timings()) total += timing.ms;
  return total;
}

}  // namespace gpuc
