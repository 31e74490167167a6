#pragma once

#include <condition_variable>
#include <deque>

#include "base/thread_pool.hpp"
#include "pipeline/last_stage.hpp"
#include "pipeline/read_stage.hpp"

namespace gpuc::imgproc {

/// Moves pictures one way through the stages, on threads that it starts as they are needed:
///
///     read and plan -> [queue] -> a batch on the device -> [queue] -> write -> [queue] -> commit
///
/// A picture that is not for the device goes straight from its plan to being written. A thread takes the latest stage
/// that has work, and no picture is read while the pipeline is full, so the queues are bounded.
class Scheduler {
 public:
  /// For a lone input, `frames` is how many may be in the pipeline, whatever their size.
  /// It requests `abort` if a stage throws.
  Scheduler(const StageContext& context, ReadStage& reading, LastStage& writing, std::optional<std::size_t> frames,
            std::stop_source abort);

  /// Returns when every input has been dealt with. Rethrows the first exception of any stage.
  void run();

 private:
  enum class Step { None, Device, Commit, Write, Read };
  using Lock = std::unique_lock<std::mutex>;

  Step next_step() const;
  bool is_full() const;
  Share room_for(const Picture& picture) const;
  std::deque<ConversionPointer>::const_iterator readable_stream() const;
  bool is_batch_ready() const;
  bool is_finished() const;

  void work();
  void offer_work();
  void read(Lock& lock);
  void run_batch(Lock& lock);
  void write(PicturePointer picture, Lock& lock);
  void commit(Lock& lock);

  /// Runs `work` without the lock.
  template <class Work>
  void unlocked(Lock& lock, const Work& work);

  const StageContext& context_;
  ReadStage& reading_;
  LastStage& writing_;
  std::optional<std::size_t> frames_;
  std::stop_source abort_;
  std::shared_ptr<Occupancy> occupancy_ = std::make_shared<Occupancy>();

  std::mutex mutex_;
  std::condition_variable work_offered_;
  std::vector<HelperThread> helpers_;
  std::size_t idle_ = 0;  ///< Threads that are waiting or starting.
  std::exception_ptr failure_;

  Share expected_room_;  ///< For a picture that has yet to be planned.
  bool has_more_inputs_ = true;
  std::deque<ConversionPointer> streams_;  ///< Inputs that may have another frame, and that nobody is reading.
  std::deque<PicturePointer> for_device_;
  Share share_for_device_ = 0;
  std::deque<PicturePointer> for_writing_;
  std::deque<ConversionPointer> for_committing_;

  std::size_t readers_ = 0;
  std::size_t waiting_readers_ = 0;  ///< Those that may be held up by another process.
  std::size_t batches_ = 0;
  std::size_t most_batches_ = 0;
  std::size_t writers_ = 0;
};

}  // namespace gpuc::imgproc
