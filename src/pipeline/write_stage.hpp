#pragma once

#include "pipeline/context.hpp"
#include "pipeline/last_stage.hpp"
#include "pipeline/reporter.hpp"

namespace gpuc::imgproc {

/// Encodes what the device has not, and writes each input's frames in order. No thread waits for another's turn: a
/// picture that is early stays here until the one before it arrives. Thread-safe.
class WriteStage final : public LastStage {
 public:
  WriteStage(const StageContext& context, Reporter& reporter) : context_(context), reporter_(reporter) {}

  /// Those that it gives have now taken their places in an ordered sink.
  std::vector<ConversionPointer> write(PicturePointer picture) override;
  void commit(Conversion& conversion) const override;

 private:
  void finish_rendition(const Picture& picture, const Target& target, Rendition& rendition) const;
  void encode(const Target& target, const Rendition& rendition, const ByteSink& sink) const;
  void append(Conversion& conversion, Picture& picture) const;
  void append_rendition(Conversion& conversion, const Rendition& rendition, bool is_first) const;
  void note_failure(Conversion& conversion, const std::exception_ptr& failure) const;
  void complete(const ConversionPointer& conversion, std::vector<ConversionPointer>& placed);
  void place(Conversion& conversion) const;

  const StageContext& context_;
  Reporter& reporter_;
  InOrder<ConversionPointer> completed_;
};

}  // namespace gpuc::imgproc
