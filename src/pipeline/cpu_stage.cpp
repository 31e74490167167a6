#include "pipeline/cpu_stage.hpp"

#include "image/half_size.hpp"
#include "image/streaming.hpp"

namespace gpuc::imgproc {
namespace {

// A smaller picture stays in the cache anyway.
constexpr std::size_t worth_strips = mebibyte;

bool can_encode_strips(const StageContext& context, const Picture& picture, const Rendition& rendition) {
  const image::PlannedImage& planned = rendition.planned;
  const bool is_whole_at_once =
      planned.result.timing || (rendition.encoding.colours && planned.result.format == ImageFormat::Png);
  return codec_of(planned.result.format).strips.encoder && !is_whole_at_once &&
         planned.program.output.bytes() >= worth_strips && planned.is_finished_as_rendered() && !picture.range_check &&
         !context.job.options.verify;
}

void render_from(const image::BandSource& source, const image::Program& program, const StageContext& context,
                 const Picture& picture, Rendition& rendition) {
  const std::size_t threads = context.threads_per_picture;
  if (!can_encode_strips(context, picture, rendition)) {
    rendition.pixels = image::render_in_bands(program, source, threads, context.stop);
    return;
  }
  // It is kept until the end, so that a file which proves to be damaged sends nothing down a pipe.
  rendition.encoded.clear();
  const auto keep = [&](ByteView part) { rendition.encoded.push_back(to_bytes(part)); };
  const Image& result = rendition.planned.result;
  const auto encoder = codec_of(result.format).strips.encoder(result, program.output, rendition.encoding, keep);
  image::render_in_bands(program, source, *encoder, threads, context.stop);
  rendition.needs_pixels = false;
}

// A band of a rotated picture would read much of the source. One that was sampled has been decoded already.
bool needs_whole_source(const image::Program& program) {
  return program.has_adapted ||
         std::ranges::any_of(program.passes, [](const image::Pass& pass) { return pass.gather != nullptr; });
}

// False if it cannot be done, or the result is not close enough to keep.
bool render_from_half_size(const EncodedImage& encoded, const StageContext& context, const Picture& picture,
                           Rendition& rendition) {
  if (encoded.codec->format != ImageFormat::Jpeg) return false;
  const std::optional<image::Program> halved = image::for_half_size_source(rendition.planned.program);
  if (!halved) return false;
  image::HalvingCheck check(*halved);
  const RowDecoder observed = [&, decode = encoded.rows({.halves = true})](MutableBytes rows) {
    decode(rows);
    check.observe(rows);
  };
  render_from(observed, *halved, context, picture, rendition);
  if (check.holds()) context.job.log.detail(picture.name + ": decoded at half size");
  return check.holds();
}

}  // namespace

void render_on_cpu(const StageContext& context, const EncodedImage& encoded, Picture& picture) {
  const ProfiledStage stage(context.job.profiler(), "render");
  const RowOptions options{context.threads_per_picture};
  const bool has_one_reader = std::ranges::count_if(picture.renditions, &Rendition::needs_rendering) == 1;
  std::optional<Array> decoded;
  for (Rendition& rendition : picture.renditions) {
    if (!rendition.needs_rendering()) continue;
    const image::Program& program = rendition.planned.program;
    image::BandSource source = rendition.planned.source;
    if (!rendition.planned.source.is_on_host() && (encoded.samples || needs_whole_source(program))) {
      if (!decoded) decoded = rendition.planned.source.to_host();
      source = *decoded;
    }
    const bool is_deferred = !std::get<Array>(source).is_on_host();
    if (!context.job.options.verify) rendition.planned.source = {};
    if (is_deferred && render_from_half_size(encoded, context, picture, rendition)) continue;
    if (is_deferred && has_one_reader) {
      source = encoded.rows(options);
    } else if (is_deferred) {
      if (!decoded) encoded.rows(options)(decoded.emplace(make_pixels(program.input)).bytes());
      source = *decoded;
    }
    render_from(source, program, context, picture, rendition);
  }
}

}  // namespace gpuc::imgproc
