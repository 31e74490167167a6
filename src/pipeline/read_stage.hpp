#pragma once

#include <condition_variable>
#include <deque>

#include "io/source.hpp"
#include "pipeline/collisions.hpp"
#include "pipeline/context.hpp"

namespace gpuc::imgproc {

/// Takes inputs in order, and reads their frames. Thread-safe, with one thread at a time on each conversion.
class ReadStage {
 public:
  /// It takes the work's tasks.
  ReadStage(const StageContext& context, Work& work);

  struct Next {
    ConversionPointer conversion;  ///< Null if there are no more, or others have taken those that were read.
    bool is_last;
  };
  Next next_input();
  bool may_wait_for_input() const { return source_.may_wait(); }

  /// For a conversion's first picture. It never waits.
  void open(Picture& picture);

  /// Gives the picture its conversion's next frame, or marks it as the end. It may wait, if the conversion says so.
  void read(Picture& picture) const;

 private:
  void read_ahead(std::unique_lock<std::mutex>& lock);
  ConversionPointer take_from_source();
  void find_targets(Conversion& conversion, Task& task);

  const StageContext& context_;
  std::vector<Task> tasks_;
  bool claims_names_;

  // These belong to the thread that is reading ahead.
  ClaimedNames claimed_;
  Source source_;
  std::size_t items_ = 0;
  std::size_t pictures_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<ConversionPointer> ready_;
  std::size_t ready_bytes_ = 0;
  bool is_reading_ahead_ = false;
  bool has_ended_ = false;
};

}  // namespace gpuc::imgproc
