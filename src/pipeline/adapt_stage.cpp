#include "pipeline/adapt_stage.hpp"

#include "base/parallel.hpp"
#include "image/batch_renderer.hpp"

namespace gpuc::imgproc {
namespace {

// A frame that has failed leaves none.
FrameHistories history_before(Picture& picture) try {
  return picture.earlier_history.valid() ? picture.earlier_history.get() : FrameHistories();
} catch (const std::future_error&) {
  return {};
}

}  // namespace

void adapt_on_host(Picture& picture) {
  std::vector<std::pair<Rendition*, Array>> samples;
  for (Rendition& rendition : picture.renditions) {
    const image::PlannedImage& planned = rendition.planned;
    const bool waits_for_device = picture.bitstream && !planned.source.is_on_host();
    if (rendition.needs_rendering() && !planned.program.adaptive.empty() && !waits_for_device)
      samples.emplace_back(&rendition, image::take_sample(planned.program, planned.source));
  }
  if (samples.empty()) return;
  FrameHistories histories = history_before(picture);
  for (const auto& [rendition, sample] : samples) {
    image::FrameHistory& history = histories[rendition->target];
    history = image::adapt(rendition->planned.program, sample, history);
  }
  if (picture.history) picture.history->set_value(std::move(histories));
}

void adapt_after_decoding(const StageContext& context, std::span<const AdaptiveJob> jobs) {
  if (jobs.empty()) return;
  const ProfiledStage stage(context.job.profiler(), "analyse");
  std::vector<image::Program> programs;
  programs.reserve(jobs.size());
  std::vector<image::Tile> tiles;
  for (const auto& [program, source] : jobs) {
    const image::Program& sampling = programs.emplace_back(image::sampling_program(*program));
    if (const Tensor* pixels = source.tensor()) tiles.push_back(image::Tile::whole(sampling, *pixels));
  }
  const Context gpu = context.job.gpu();
  Batch batch = gpu.batch();
  const std::vector<Staging> fetched = download_all(gpu, batch, image::add_tiles(gpu, batch, tiles));
  batch.submit().wait();

  std::vector<Array> samples;
  samples.reserve(jobs.size());
  for (auto next = fetched.begin(); const auto& [program, source] : jobs) {
    const PixelLayout& layout = programs[samples.size()].output;
    samples.push_back(source.tensor() ? Array(dtype_of(layout.depth), pixel_shape(layout), *next++)
                                      : image::take_sample(*program, source));
  }
  parallel_for(jobs.size(), context.threads, [&](std::size_t i) { image::adapt(*jobs[i].program, samples[i]); });
}

}  // namespace gpuc::imgproc
