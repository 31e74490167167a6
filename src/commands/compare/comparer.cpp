#include "commands/compare/comparer.hpp"

#include "base/parallel.hpp"
#include "runtime/json.hpp"
#include "runtime/picture_output.hpp"

namespace gpuc::comparison {
namespace {

using namespace imgproc;

Json name_as_given(const Item& item) {
  return item.name.empty() ? Json() : Json(item.member ? item.archive : item.name);
}

std::string sentence_for(const Pair& pair, const image::Similarity& similarity) {
  const std::string names = printable(fmt::format("{} and {}", pair.items[0].name, pair.items[1].name));
  if (similarity.max_error == 0) return names + ": identical\n";
  return fmt::format("{}: PSNR {:.2f} dB, {}max error {:g}\n", names, similarity.psnr,
                     similarity.ssim ? fmt::format("SSIM {:.5f}, ", *similarity.ssim) : "", similarity.max_error);
}

}  // namespace

Comparer::Comparer(const CompareOptions& options, const std::vector<Pair>& pairs, Job& job)
    : options_(options), pairs_(pairs), job_(job), complete_sides_(pairs.size()) {
  if (pairs.size() > 1) progress_.emplace(job.log, "pairs", pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].problem.empty()) {
      compared_.push_back(i);
    } else {
      report_in_turn(i, {.failure = pairs[i].problem});
    }
  }
  sides_.resize(compared_.size());
}

std::vector<ConversionPointer> Comparer::write(PicturePointer picture) {
  const ConversionPointer conversion = std::move(picture->conversion);
  const std::size_t frame = picture->frame;
  conversion->arrivals.push(frame, std::move(picture), [&](PicturePointer next) {
    if (!conversion->has_failed) take_frame(*next, *conversion);
    ++conversion->frames_written;
    if (next->is_last) complete(conversion->order);
  });
  return {};
}

void Comparer::take_frame(Picture& picture, Conversion& conversion) {
  Side& side = sides_[conversion.order / 2].at(conversion.order % 2);
  if (picture.failure) {
    side.failure = message_of(picture.failure, conversion.item);
  } else if (picture.frame > 0) {
    if (!picture.renditions.empty() || !picture.full_targets.empty())
      side.failure = fmt::format("{}: {}", conversion.item.name, several_frames);
  } else {
    Rendition& rendition = picture.renditions.at(0);
    side.pixels = std::move(rendition.pixels);
    side.layout = rendition.planned.program.output;
    for (const std::string& warning : rendition.planned.result.warnings)
      side.notices.push_back(fmt::format("{}: {}", picture.name, warning));
  }
  conversion.has_failed = !side.failure.empty();
}

void Comparer::complete(std::size_t input) {
  if (++complete_sides_[input / 2] < 2) return;
  const std::array sides = std::exchange(sides_[input / 2], {});
  const Pair& pair = pairs_[compared_[input / 2]];
  Verdict verdict{.failure = sides[0].failure.empty() ? sides[1].failure : sides[0].failure};
  for (const Side& side : sides)
    verdict.notices.insert(verdict.notices.end(), side.notices.begin(), side.notices.end());
  if (pair.may_lie_apart) {
    verdict.notices.push_back(fmt::format("{} and {} have different GeoTIFF tags; they are compared by row and column",
                                          pair.items[0].name, pair.items[1].name));
  }
  if (verdict.failure.empty()) {
    if (const std::exception_ptr failure = failure_of([&] { verdict.similarity = measure(pair, sides); }))
      verdict.failure = message_of(failure, pair.items[0]);
  }
  report_in_turn(compared_[input / 2], std::move(verdict));
}

image::Similarity Comparer::measure(const Pair& pair, const std::array<Side, 2>& sides) const {
  const ProfiledStage stage(job_.profiler(), "compare");
  const PixelLayout& layout = sides[0].layout;
  if (layout != sides[1].layout)
    fail("{} and {} do not have the same channels", pair.items[0].name, pair.items[1].name);
  const Array& a = sides[0].pixels.value();
  const Array& b = sides[1].pixels.value();
  if (a.tensor() && b.tensor() && layout.depth != Depth::F32)
    return image::similarity_on_device(job_.gpu(), layout, *a.tensor(), *b.tensor());

  const auto on_host = [&](const Array& pixels) {
    if (pixels.is_on_host()) return pixels;
    Array copy = make_pixels(layout);
    pixels.read(0, copy.bytes());
    return copy;
  };
  const std::size_t threads = ceil_div(options_.batch.threads.value_or(available_threads()), compared_.size());
  const image::Similarity similarity = image::similarity_on_cpu(on_host(a), on_host(b), threads);
  if (std::isnan(similarity.psnr) || std::isinf(similarity.max_error))
    fail("{} or {} holds values that are not finite", pair.items[0].name, pair.items[1].name);
  if (!pair.difference_path.empty()) {
    Output output = job_.call.create_with_folders(pair.difference_path);
    write_picture(output, image::difference_picture(a, b, similarity.max_error),
                  options_.format_for(pair.difference_path));
    output.commit();
  }
  return similarity;
}

void Comparer::report_in_turn(std::size_t pair, Verdict verdict) {
  verdicts_.push(pair, {pair, std::move(verdict)}, [&](const auto& next) { report(pairs_[next.first], next.second); });
}

void Comparer::report(const Pair& pair, const Verdict& verdict) {
  const std::optional<image::Similarity>& similarity = verdict.similarity;
  const std::string shortfall = similarity ? shortfall_of(*similarity) : "";
  const std::string problem =
      shortfall.empty() ? verdict.failure : fmt::format("{}: {}", pair.items[1].name, shortfall);
  Json json{{"a", name_as_given(pair.items[0])},
            {"b", name_as_given(pair.items[1])},
            {"status", !similarity         ? "error"
                       : shortfall.empty() ? "ok"
                                           : "below"}};
  if (similarity) {
    json["psnr"] = similarity->psnr;
    json["ssim"] = or_null(similarity->ssim);
    json["max_error"] =
        pair.form.depth == Depth::F32 ? Json(similarity->max_error) : Json(std::lround(similarity->max_error));
  }
  if (!problem.empty()) json["error"] = problem;

  for (const std::string& notice : verdict.notices) job_.log.notice(notice);
  // A progress bar must make way, since stdout may be the same terminal.
  if (progress_) job_.log.status({});
  if (job_.options.json) {
    job_.print(json_line(json));
  } else if (similarity && !pair.difference_path.empty() && job_.call.is_stdout(pair.difference_path)) {
    job_.log.notice(std::string(trim(sentence_for(pair, *similarity))));
  } else if (similarity) {
    job_.print(sentence_for(pair, *similarity));
  }
  if (!problem.empty()) job_.log.error(problem);
  if (!problem.empty()) ++failures_;
  if (progress_) progress_->advance();
}

std::string Comparer::shortfall_of(const image::Similarity& similarity) const {
  if (options_.min_psnr && similarity.psnr < *options_.min_psnr)
    return fmt::format("its PSNR of {:.3f} dB is below {}", similarity.psnr, *options_.min_psnr);
  if (options_.min_ssim && similarity.ssim.value() < *options_.min_ssim)
    return fmt::format("its SSIM of {:.6f} is below {}", similarity.ssim.value(), *options_.min_ssim);
  return {};
}

void Comparer::finish() {
  progress_.reset();
  report_failures(failures_, pairs_.size(), job_.log);
}

}  // namespace gpuc::comparison
