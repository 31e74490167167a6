#include "gpu/convoy.hpp"

#include <future>
#include <utility>

namespace gpuc {

struct Convoy::Trip {
  std::vector<Batch> batches;
  std::promise<void> arrival;
  std::shared_future<void> arrived = arrival.get_future();
};

// The first thread to board drives. With two trips under way, one is recorded while the other runs.
void Convoy::run(Batch batch) {
  constexpr std::size_t lanes = 2;
  std::unique_lock lock(mutex_);
  const bool drives = !boarding_;
  if (drives) boarding_ = std::make_shared<Trip>();
  const std::shared_ptr<Trip> trip = boarding_;
  const std::shared_future<void> arrived = trip->arrived;
  trip->batches.push_back(std::move(batch));
  if (drives) {
    lane_freed_.wait(lock, [&] { return under_way_ < lanes; });
    ++under_way_;
    boarding_.reset();
    lock.unlock();
    try {
      const Event event = Batch::interleave(std::exchange(trip->batches, {})).submit();
      event.wait();
      trip->arrival.set_value();
    } catch (...) {
      trip->arrival.set_exception(std::current_exception());
    }
    lock.lock();
    --under_way_;
    lane_freed_.notify_one();
  }
  lock.unlock();
  arrived.get();
}

}  // namespace gpuc
