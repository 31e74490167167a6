#pragma once

#include "commands/compare/pairs.hpp"
#include "image/similarity.hpp"
#include "pipeline/last_stage.hpp"
#include "term/progress.hpp"

namespace gpuc::comparison {

/// The pipeline's last stage for compare. Its inputs are the two pictures of each pair that has no problem, in turn. It
/// holds the first to arrive until the other has, and reports on the pairs in order.
class Comparer final : public imgproc::LastStage {
 public:
  Comparer(const CompareOptions& options, const std::vector<Pair>& pairs, Job& job);

  std::vector<imgproc::ConversionPointer> write(imgproc::PicturePointer picture) override;
  bool takes_device_arrays() const override { return !options_.output; }

  /// Throws AlreadyReported if any pair has failed, or fallen short.
  void finish();

 private:
  struct Side {
    std::optional<Array> pixels;
    PixelLayout layout;
    std::vector<std::string> notices;
    std::string failure;
  };
  struct Verdict {
    std::optional<image::Similarity> similarity;
    std::vector<std::string> notices;
    std::string failure;
  };

  void take_frame(imgproc::Picture& picture, imgproc::Conversion& conversion);
  void complete(std::size_t input);
  image::Similarity measure(const Pair& pair, const std::array<Side, 2>& sides) const;
  void report_in_turn(std::size_t pair, Verdict verdict);
  void report(const Pair& pair, const Verdict& verdict);
  std::string shortfall_of(const image::Similarity& similarity) const;

  const CompareOptions& options_;
  const std::vector<Pair>& pairs_;
  Job& job_;
  std::vector<std::size_t> compared_;       ///< The pairs that the pipeline reads.
  std::vector<std::array<Side, 2>> sides_;  ///< For each of those.
  std::vector<std::atomic<int>> complete_sides_;

  // These belong to whichever thread is reporting.
  InOrder<std::pair<std::size_t, Verdict>> verdicts_;
  std::optional<Progress> progress_;
  std::size_t failures_ = 0;
};

}  // namespace gpuc::comparison
