#include "pipeline/encoder_choice.hpp"

#include "jpeg/encoder.hpp"

namespace gpuc::imgproc {
namespace {

void choose_yuv_encoder(const StageContext& context, const Picture& picture, Rendition& rendition) {
  const image::PlannedImage& planned = rendition.planned;
  rendition.is_yuv_for_device =
      planned.is_finished_as_rendered() && context.device.converts(planned.result.yuv.value().format);
  rendition.needs_pixels = !rendition.is_yuv_for_device || context.job.options.verify || picture.range_check;
}

void choose_png_encoder(const StageContext& context, const Picture& picture, Rendition& rendition) {
  const image::PlannedImage& planned = rendition.planned;
  std::string_view reason = context.device.why_device_does_not_code();
  if (reason.empty() && !planned.is_finished_as_rendered()) reason = "its samples are finished on the host";
  if (reason.empty() && rendition.encoding.compression != 1) reason = "--compression is not 1";
  if (reason.empty() && rendition.encoding.colours) reason = "it has a palette";
  if (reason.empty() && planned.result.timing) reason = "it is an animation";
  if (reason.empty()) reason = context.device.png_obstacle(planned.program.output);
  rendition.is_png_for_device = reason.empty();
  rendition.needs_pixels = !rendition.is_png_for_device || context.job.options.verify || picture.range_check;
  report_encoder(context, picture, rendition, reason);
}

void choose_jpeg_encoder(const StageContext& context, const Picture& picture, Rendition& rendition) {
  const image::PlannedImage& planned = rendition.planned;
  std::string_view reason =
      planned.no_data_marker ? "it has cells with no data" : context.device.why_device_does_not_code();
  if (reason.empty() && rendition.encoding.progressive) reason = "it is progressive";
  if (reason.empty()) {
    std::optional<JpegPreamble> preamble = jpeg_preamble(planned.result, planned.program.output, rendition.encoding);
    reason = preamble ? context.device.obstacle(preamble->scan.layout, jpeg::encoding_footprint(preamble->scan))
                      : unusual_jpeg;
    if (reason.empty()) rendition.preamble = std::move(preamble);
  }
  rendition.needs_pixels = !rendition.preamble || context.job.options.verify || picture.range_check;
  report_encoder(context, picture, rendition, reason);
}

}  // namespace

void choose_encoder(const StageContext& context, const Picture& picture, Rendition& rendition) {
  const Image& result = rendition.planned.result;
  if (context.keeps_results_on_device) {
    rendition.needs_pixels = picture.range_check.has_value();
    return;
  }
  if (result.yuv) choose_yuv_encoder(context, picture, rendition);
  if (result.format == ImageFormat::Jpeg) choose_jpeg_encoder(context, picture, rendition);
  if (result.format == ImageFormat::Png) choose_png_encoder(context, picture, rendition);
}

void report_encoder(const StageContext& context, const Picture& picture, const Rendition& rendition,
                    std::string_view reason) {
  if (context.job.options.verbosity != Verbosity::Verbose) return;
  const std::string title = picture.conversion->targets[rendition.target].title(rendition.sized_name);
  if (rendition.planned.result.format == ImageFormat::Png) return report_png_encoder(context.job.log, title, reason);
  report_codec(context.job.log, title, "encoded", reason);
}

}  // namespace gpuc::imgproc
