#include "gpu/event.hpp"

#include "base/fail.hpp"
#include "gpu/vk/engine.hpp"

namespace gpuc {

bool Event::done() const { return queue_->done(submission_->serial); }

void Event::wait() const { queue_->wait(submission_->serial); }

const std::vector<Timing>& Event::timings() const {
  if (submission_->timed == Timed::No) fail("this batch was not timed");
  wait();
  return submission_->timings;
}

double Event::device_ms() const {
  double total = 0;
  for (const Timing& timing : timings()) total += timing.ms;
  return total;
}

}  // namespace gpuc
