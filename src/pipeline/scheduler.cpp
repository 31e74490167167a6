#include "pipeline/scheduler.hpp"

#include "base/cancellation.hpp"
#include "pipeline/device_stage.hpp"
#include "pipeline/plan_stage.hpp"

namespace gpuc::imgproc {
namespace {

// One batch is being read, two are on the device, and one is being written.
constexpr Share pipeline_share = 4 * whole_batch;

template <class Value>
Value pop(std::deque<Value>& queue) {
  Value first = std::move(queue.front());
  queue.pop_front();
  return first;
}

}  // namespace

Scheduler::Scheduler(const StageContext& context, ReadStage& reading, LastStage& writing,
                     std::optional<std::size_t> frames, std::stop_source abort)
    : context_(context),
      reading_(reading),
      writing_(writing),
      frames_(frames),
      abort_(std::move(abort)),
      expected_room_(pipeline_share / context.threads) {}

void Scheduler::run() {
  idle_ = 1;
  work();
  // Nothing starts a thread once the work has ended or failed.
  helpers_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

// Reading and writing share the host's threads. There is one more, so that readers who wait on pipes leave a writer.
Scheduler::Step Scheduler::next_step() const {
  if (failure_) return Step::None;
  if (batches_ < most_batches_ && is_batch_ready()) return Step::Device;
  if (readers_ + writers_ > context_.threads) return Step::None;
  if (writers_ < context_.threads && !for_committing_.empty()) return Step::Commit;
  if (writers_ < context_.threads && !for_writing_.empty()) return Step::Write;
  const bool can_read = readable_stream() != streams_.end() || (has_more_inputs_ && !is_full());
  return can_read && readers_ < context_.threads ? Step::Read : Step::None;
}

bool Scheduler::is_full() const {
  return frames_ ? occupancy_->pictures >= *frames_ : occupancy_->share >= pipeline_share;
}

// If the host decodes or encodes them, there is room for a picture on each thread, however large they are, and for some
// more that are on the device meanwhile.
Share Scheduler::room_for(const Picture& picture) const {
  const bool is_coded_on_device = picture.bitstream && !picture.bitstream->holds_coefficients() &&
                                  std::ranges::none_of(picture.renditions, &Rendition::needs_pixels);
  if (is_coded_on_device) return picture.share;
  const std::size_t on_device = picture.is_for_device ? std::min<std::size_t>(context_.threads / 2, 8) : 0;
  return std::min(picture.share, ceil_div(pipeline_share, context_.threads + on_device));
}

// What fills the pipeline may all be waiting for one stream's end, so that always gets one frame at a time.
std::deque<ConversionPointer>::const_iterator Scheduler::readable_stream() const {
  if (streams_.empty() || !is_full()) return streams_.begin();
  return std::ranges::find_if(
      streams_, [](const ConversionPointer& stream) { return stream->frames_written == stream->frames_read; });
}

// A batch waits to be filled only while more pictures are sure to come soon.
bool Scheduler::is_batch_ready() const {
  if (for_device_.empty()) return false;
  if (share_for_device_ >= whole_batch) return true;
  const bool has_quick_input =
      (has_more_inputs_ && !reading_.may_wait_for_input()) ||
      std::ranges::any_of(streams_, [](const ConversionPointer& stream) { return !stream->may_wait; });
  const bool is_filling =
      !is_full() && (readers_ > waiting_readers_ || (has_quick_input && readers_ < context_.threads));
  return !is_filling && (batches_ == 0 || share_for_device_ >= whole_batch / 4);
}

bool Scheduler::is_finished() const {
  const bool has_queued =
      !streams_.empty() || !for_device_.empty() || !for_writing_.empty() || !for_committing_.empty();
  return failure_ || (!has_more_inputs_ && !has_queued && readers_ + batches_ + writers_ == 0);
}

void Scheduler::work() {
  Lock lock(mutex_);
  while (true) {
    Step step = Step::None;
    work_offered_.wait(lock, [&] { return (step = next_step()) != Step::None || is_finished(); });
    if (step == Step::None) return work_offered_.notify_all();
    --idle_;
    try {
      if (step == Step::Device) run_batch(lock);
      if (step == Step::Commit) commit(lock);
      if (step == Step::Read) read(lock);
      if (step == Step::Write) {
        ++writers_;
        write(pop(for_writing_), lock);
        --writers_;
      }
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure_) failure_ = std::current_exception();
      abort_.request_stop();
    }
    ++idle_;
  }
}

// Each thread that starts a step wakes at most one other, which does the same.
void Scheduler::offer_work() {
  if (next_step() == Step::None) return;
  if (idle_ > 0) return work_offered_.notify_one();
  try {
    helpers_.emplace_back([this] { work(); });
    ++idle_;
  } catch (const std::system_error&) {
    return;  // At the limit on threads, those we have do the work.
  }
}

template <class Work>
void Scheduler::unlocked(Lock& lock, const Work& work) {
  offer_work();
  lock.unlock();
  throw_if_cancelled(context_.stop);
  work();
  lock.lock();
}

void Scheduler::read(Lock& lock) {
  auto picture = std::make_unique<Picture>();
  const auto stream = readable_stream();
  if (stream != streams_.end()) {
    picture->conversion = *stream;
    streams_.erase(stream);
  }
  picture->reservation = Reservation(occupancy_, expected_room_);
  ++readers_;
  const auto waiting_if = [&](bool may_wait, const auto& work) {
    waiting_readers_ += may_wait ? 1 : 0;
    unlocked(lock, work);
    waiting_readers_ -= may_wait ? 1 : 0;
  };

  if (!picture->conversion) {
    ReadStage::Next next;
    // A lone input needs no thread to find that there is no second.
    if (!context_.is_batch) has_more_inputs_ = false;
    waiting_if(reading_.may_wait_for_input(), [&] {
      next = reading_.next_input();
      picture->conversion = next.conversion;
      if (next.conversion) reading_.open(*picture);
    });
    if (next.is_last) has_more_inputs_ = false;
  }
  if (picture->conversion) {
    waiting_if(picture->conversion->may_wait, [&] { reading_.read(*picture); });
    if (!picture->is_last) streams_.push_back(picture->conversion);
    std::size_t most_batches = 0;
    unlocked(lock, [&] {
      plan_picture(context_, *picture);
      if (picture->is_for_device) most_batches = context_.device.limits().batches_at_once;
    });
    expected_room_ = room_for(*picture);
    picture->reservation.change_to(expected_room_);
    if (picture->is_for_device) {
      most_batches_ = most_batches;
      share_for_device_ += picture->share;
      for_device_.push_back(std::move(picture));
    } else {
      write(std::move(picture), lock);
    }
  }
  --readers_;
}

void Scheduler::run_batch(Lock& lock) {
  std::vector<PicturePointer> batch;
  Share share = 0;
  do {
    share += batch.emplace_back(pop(for_device_))->share;
  } while (!for_device_.empty() && share + for_device_.front()->share <= whole_batch);
  share_for_device_ -= share;
  ++batches_;
  unlocked(lock, [&] { process_batch(context_, batch); });
  --batches_;
  std::ranges::move(batch, std::back_inserter(for_writing_));
}

void Scheduler::write(PicturePointer picture, Lock& lock) {
  std::vector<ConversionPointer> placed;
  unlocked(lock, [&] { placed = writing_.write(std::move(picture)); });
  std::ranges::move(placed, std::back_inserter(for_committing_));
}

void Scheduler::commit(Lock& lock) {
  ConversionPointer conversion = pop(for_committing_);
  ++writers_;
  unlocked(lock, [&] { writing_.commit(*std::exchange(conversion, nullptr)); });
  --writers_;
}

}  // namespace gpuc::imgproc
