#include "pipeline/write_stage.hpp"

#include "base/cancellation.hpp"
#include "io/codecs/integer_samples.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::imgproc {
namespace {

void merge(std::optional<image::Verification>& all, const std::optional<image::Verification>& one) {
  if (one)
    all = {one->pixels + (all ? all->pixels : 0), std::max(one->max_error, all ? all->max_error : 0), one->tolerance};
}

void add_notice(Conversion& conversion, std::string notice) {
  if (std::ranges::count(conversion.notices, notice) == 0) conversion.notices.push_back(std::move(notice));
}

}  // namespace

std::vector<ConversionPointer> WriteStage::write(PicturePointer picture) {
  const ConversionPointer conversion = std::move(picture->conversion);
  const bool is_early = picture->frame != conversion->frames_written;
  for (Rendition& rendition : picture->renditions) {
    if (picture->failure || rendition.is_skipped) continue;
    attempt(*picture, [&] {
      const Target& target = conversion->targets[rendition.target];
      with_context(picture->name, [&] { finish_rendition(*picture, target, rendition); });
      // Other formats that hold frames are only copied.
      const ImageFormat format = rendition.planned.result.format;
      const bool is_compressed = format == ImageFormat::Png || format == ImageFormat::Jpeg;
      if (!is_early || !is_compressed || rendition.scan || !rendition.pixels || rendition.planned.result.timing) return;
      const ProfiledStage stage(context_.job.profiler(), "write");
      encode(target, rendition, [&](ByteView part) { rendition.encoded.push_back(to_bytes(part)); });
    });
  }

  std::vector<ConversionPointer> placed;
  const std::size_t frame = picture->frame;
  conversion->arrivals.push(frame, std::move(picture), [&](PicturePointer next) {
    if (!conversion->has_failed && !next->failure) attempt(*next, [&] { append(*conversion, *next); });
    if (!conversion->has_failed && next->failure) note_failure(*conversion, next->failure);
    if (context_.sink->is_ordered()) conversion->reservations.push_back(std::move(next->reservation));
    const bool is_last = next->is_last;
    next.reset();
    ++conversion->frames_written;
    if (is_last) complete(conversion, placed);
  });
  return placed;
}

void WriteStage::finish_rendition(const Picture& picture, const Target& target, Rendition& rendition) const {
  if (!rendition.pixels) return;
  image::PlannedImage& planned = rendition.planned;
  planned.finish(*rendition.pixels);
  if (context_.job.options.verify) {
    const ProfiledStage stage(context_.job.profiler(), "verify");
    const image::Verification check =
        image::verify(planned.program, planned.source.to_host(), *rendition.pixels, context_.threads_per_picture);
    if (check.max_error > check.tolerance)
      fail("verify failed: the largest error is {:.3g}, and the tolerance {}", check.max_error, check.tolerance);
    rendition.verification = check;
  }
  if (picture.range_check && !target.recipe().range.given()) picture.range_check->require_kept_in(planned.result);
}

void WriteStage::encode(const Target& target, const Rendition& rendition, const ByteSink& sink) const {
  const image::PlannedImage& planned = rendition.planned;
  if (rendition.scan && rendition.preamble) {
    // A small file is worth one system call in place of three.
    const ByteView scan = rendition.scan->bytes();
    const bool is_small = scan.size() < 128 * kibibyte;
    // The device has made tables of its own if it optimised.
    const JpegPreamble& preamble = *rendition.preamble;
    Bytes start =
        rendition.encoding.optimize
            ? jpeg_preamble(planned.result, planned.program.output, rendition.encoding, &preamble.scan).value().bytes
            : preamble.bytes;
    if (is_small) {
      start.reserve(start.size() + scan.size() + jpeg_end.size());
      gpuc::append(start, scan);
      gpuc::append(start, bytes_of(jpeg_end));
      return sink(start);
    }
    for (const ByteView part : {ByteView(start), scan, bytes_of(jpeg_end)}) sink(part);
    return;
  }
  const EncodeOptions& options = rendition.encoding;
  with_context(target.title(rendition.sized_name), [&] {
    if (rendition.strips.empty()) return encode_image(planned.result, options, sink);
    encode_png_from(rendition.strips, planned.result, planned.program.output, options, sink);
  });
}

void WriteStage::append(Conversion& conversion, Picture& picture) const {
  for (const std::size_t target : picture.full_targets) {
    if (conversion.in_place[target] && !context_.options.force)
      with_context(picture.name, [] { refuse_losses({"its other frames"}); });
    if (picture.frame == 1)
      add_notice(conversion, fmt::format("{}: it has more frames; only the first is used", picture.name));
  }
  for (const Rendition& rendition : picture.renditions) {
    append_rendition(conversion, rendition, picture.frame == 0);
    if (picture.frame > 0 || rendition.is_skipped) continue;
    const image::PlannedImage& planned = rendition.planned;
    for (const std::string& warning : planned.result.warnings)
      add_notice(conversion, fmt::format("{}: {}", picture.name, warning));
    const bool is_by_default = !conversion.targets[rendition.target].recipe().output.metadata.given() &&
                               codec_of(planned.result.format).holds_metadata;
    conversion.position_removed |= planned.position_removed && is_by_default;
  }
  if (!context_.is_batch) reporter_.frame_written(conversion, !picture.renditions.empty());
}

void WriteStage::append_rendition(Conversion& conversion, const Rendition& rendition, bool is_first) const {
  const Target& target = conversion.targets[rendition.target];
  Outcome& outcome = conversion.outcomes[rendition.target];
  if (is_first) {
    outcome.sized_name = rendition.sized_name;
    outcome.is_skipped = rendition.is_skipped;
    const OutputName name = rendition.sized_name ? OutputName{*rendition.sized_name} : target.name;
    if (!outcome.entry && !outcome.is_skipped)
      outcome.entry = context_.sink->create(conversion.item, name, conversion.in_place[rendition.target]);
  }
  if (!outcome.entry) return;

  const ProfiledStage stage(context_.job.profiler(), "write");
  const Image& result = rendition.planned.result;
  const image::OutputSettings& settings = target.recipe().output;
  const bool is_for_model =
      takes_arrays(context_.destinations.kind()) || settings.layout.given() || settings.normalize.given();
  if (!rendition.encoded.empty()) {
    for (const Bytes& part : rendition.encoded) outcome.entry->write(part);
  } else if (result.timing || codec_of(result.format).is_video) {
    with_context(target.title(outcome.sized_name), [&] {
      const auto write = [entry = outcome.entry.get()](ByteView bytes) { entry->write(bytes); };
      if (is_first) outcome.animation = codec_of(result.format).animation.writer(rendition.encoding, write);
      outcome.animation->add(result);
    });
  } else if (result.format == ImageFormat::Npy && is_for_model) {
    Array samples = settings.normalize.given() ? result.pixels : stored_samples(result);
    samples.reshape(pixel_shape(result.layout()));
    outcome.entry->write_array(
        with_context(conversion.item.name, [&] { return settings.model_input().from(samples); }));
  } else {
    encode(target, rendition, [&](ByteView bytes) { outcome.entry->write(bytes); });
  }
  if (!result.metadata.geo.empty()) outcome.entry->note_georeferencing();
  outcome.layout = rendition.pixels ? result.layout() : rendition.planned.program.output;
  outcome.format = result.format;
  ++outcome.frames;
  merge(outcome.verification, rendition.verification);
}

// Only a batch goes on without one of its inputs.
void WriteStage::note_failure(Conversion& conversion, const std::exception_ptr& failure) const {
  if (!context_.is_batch) std::rethrow_exception(failure);
  conversion.has_failed = true;
  conversion.failure = message_of(failure, conversion.item);
}

void WriteStage::complete(const ConversionPointer& conversion, std::vector<ConversionPointer>& placed) {
  if (context_.sink->is_ordered()) {
    return completed_.push(conversion->order, conversion, [&](ConversionPointer next) {
      place(*next);
      placed.push_back(std::move(next));
    });
  }
  throw_if_cancelled(context_.job.call.stop);
  for (Outcome& outcome : conversion->outcomes) {
    const std::unique_ptr<Sink::Entry> entry = std::move(outcome.entry);
    if (!entry || conversion->has_failed) continue;
    if (const std::exception_ptr failure = failure_of([&] { entry->commit(); })) note_failure(*conversion, failure);
  }
  // With one thread, the reports are in the order of the inputs.
  if (context_.threads > 1) return reporter_.report(*conversion);
  completed_.push(conversion->order, conversion, [&](const ConversionPointer& next) { reporter_.report(*next); });
}

void WriteStage::place(Conversion& conversion) const {
  using enum Sink::Verdict;
  std::vector<OutputName> names;
  for (const Target& target : conversion.targets) {
    if (!target.is_skipped) names.push_back(target.name);
  }
  context_.sink->announce(conversion.item, names,
                          conversion.is_duplicate ? Duplicate
                          : conversion.has_failed ? Failed
                                                  : Done);
  for (const Outcome& outcome : conversion.outcomes) {
    if (!outcome.entry || conversion.has_failed) continue;
    if (const std::optional<std::string> refusal = outcome.entry->place()) {
      conversion.has_failed = true;
      conversion.failure = fmt::format("{}: {}", conversion.item.name, *refusal);
    }
  }
}

void WriteStage::commit(Conversion& conversion) const {
  const ProfiledStage stage(context_.job.profiler(), "write");
  for (const Outcome& outcome : conversion.outcomes) {
    if (outcome.entry && !conversion.has_failed) outcome.entry->commit();
  }
  reporter_.report(conversion);
  conversion.outcomes.clear();
  conversion.reservations.clear();
}

}  // namespace gpuc::imgproc
