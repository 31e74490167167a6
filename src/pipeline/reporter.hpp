#pragma once

#include "pipeline/picture.hpp"
#include "pipeline/work.hpp"
#include "runtime/job.hpp"
#include "term/progress.hpp"

namespace gpuc::imgproc {

/// Tells the user what became of each input: notices, errors, progress and --json. Thread-safe.
class Reporter {
 public:
  /// It reports what the listing found: the outputs that are skipped, and the inputs that cannot be read.
  Reporter(Job& job, const Work& work);

  /// For a lone input, whose notices do not wait for the end of a stream.
  void frame_written(Conversion& conversion, bool counts);

  /// Once it is committed, or has failed.
  void report(Conversion& conversion);

  /// Throws AlreadyReported if any failed.
  void finish();

 private:
  void report_failure(const std::string& input, const std::string& output, const std::string& message);
  void report_outcome(const Item& item, const std::string& output, const Outcome& outcome);
  void report_skipped(const std::string& input, const std::string& output);
  void give_notices(Conversion& conversion);

  Job& job_;
  bool has_one_output_;
  std::optional<Progress> progress_;
  bool counts_files_;
  std::size_t notices_given_ = 0;  ///< Of a lone input.
  std::atomic<std::size_t> inputs_ = 0;
  std::atomic<std::size_t> failures_ = 0;
  std::atomic<bool> told_of_position_ = false;
};

}  // namespace gpuc::imgproc
