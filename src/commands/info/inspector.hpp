#pragma once

#include "commands/info.hpp"
#include "commands/info/facts.hpp"
#include "commands/info/totals.hpp"
#include "pipeline/last_stage.hpp"
#include "term/progress.hpp"

namespace gpuc::info {

/// Gathers what is known of each input, and prints it in the inputs' order.
///
/// A picture's first result is for --stats, if that was asked for, and its last for --hash. An input that the pipeline
/// did not decode is opened here.
class Inspector final : public imgproc::LastStage {
 public:
  /// `inputs` is 0 if it is not known.
  Inspector(const InfoOptions& options, std::size_t inputs, Job& job);

  std::vector<imgproc::ConversionPointer> write(imgproc::PicturePointer picture) override;

  /// Prints the line for all pictures. Throws AlreadyReported if any input failed.
  void finish();

 private:
  struct Findings {
    Json facts = Json::object();
    std::vector<image::Moments> moments = {};
    std::size_t frames = 0;  ///< That were decoded.
  };

  Findings& findings_of(const imgproc::Conversion& conversion);
  void examine_frame(imgproc::Picture& picture, Findings& findings) const;
  void examine_undecoded(const Item& item, Findings& findings) const;
  void report(const imgproc::Conversion& conversion);
  void print(const Json& facts);

  const InfoOptions& options_;
  Job& job_;

  std::mutex mutex_;
  std::map<std::size_t, Findings> findings_;  ///< By the order of the input, until it is reported.
  InOrder<imgproc::ConversionPointer> completed_;

  // These belong to the thread that is taking from `completed_`.
  std::optional<Progress> progress_;
  std::size_t inputs_ = 0;
  std::size_t failures_ = 0;
  Totals totals_;
};

}  // namespace gpuc::info
