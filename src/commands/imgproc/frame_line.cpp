#include "commands/imgproc/frame_line.hpp"

#include "base/cancellation.hpp"
#include "base/parallel.hpp"

namespace gpuc::imgproc {
namespace {

Input stopping_on(Input input, std::stop_token stop) {
  input.stop_on(std::move(stop));
  return input;
}

}  // namespace

FrameLine::FrameLine(Input input, DecodeOptions options, std::optional<PixelLayout> raw, const std::stop_token& stop)
    : forward_stop_(stop, [this] { abort_.request_stop(); }),
      reader_(stopping_on(std::move(input), abort_.get_token()), std::move(options), raw) {}

void FrameLine::run(std::size_t workers, const Work& work) {
  try {
    parallel_for(workers, workers, [&](std::size_t) {
      while (do_next_frame(work)) continue;
    });
  } catch (...) {
    if (!failure_) throw;
    std::rethrow_exception(failure_);  // Rather than the cancellations that it caused.
  }
}

bool FrameLine::do_next_frame(const Work& work) {
  std::unique_lock reading(read_mutex_);
  if (ended_) return false;
  const std::size_t index = started_++;
  try {
    ended_ = true;  // Stays so if the read throws.
    throw_if_cancelled(abort_.get_token());
    std::optional<ImageReader::Frame> frame = reader_.next();
    if (!frame) return false;
    ended_ = false;
    reading.unlock();
    work(index, *frame, [&] { await_turn(index); });
    await_turn(index);
  } catch (...) {
    if (reading) reading.unlock();
    await_turn(index);
    failure_ = std::current_exception();
    abort_.request_stop();
    throw;
  }
  const std::scoped_lock lock(turn_mutex_);
  ++finished_;
  turn_changed_.notify_all();
  return true;
}

void FrameLine::await_turn(std::size_t index) {
  std::unique_lock lock(turn_mutex_);
  if (!turn_changed_.wait(lock, abort_.get_token(), [&] { return finished_ == index; }))
    throw_if_cancelled(abort_.get_token());
}

}  // namespace gpuc::imgproc
