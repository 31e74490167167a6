#include "commands/info/inspector.hpp"

#include "commands/info/sentence.hpp"
#include "image/perceptual_hash.hpp"
#include "io/input_list.hpp"

namespace gpuc::info {
namespace {

using namespace imgproc;

void add_moments(Json& facts, std::span<const image::Moments> channels) {
  for (const image::Moments& channel : channels) {
    facts["mean"].push_back(channel.count > 0 ? channel.mean : std::nan(""));
    facts["std"].push_back(channel.deviation());
  }
}

const Image& finished(Rendition& rendition) {
  rendition.planned.finish(rendition.pixels.value());
  return rendition.planned.result;
}

std::string name_as_given(const Item& item) { return item.archive == "-" && !item.from_folder ? "-" : item.name; }

}  // namespace

Inspector::Inspector(const InfoOptions& options, std::size_t inputs, Job& job) : options_(options), job_(job) {
  if (options.reads_values() && inputs != 1) progress_.emplace(job.log, "files", inputs);
}

std::vector<ConversionPointer> Inspector::write(PicturePointer picture) {
  const ConversionPointer conversion = std::move(picture->conversion);
  const std::size_t frame = picture->frame;
  conversion->arrivals.push(frame, std::move(picture), [&](PicturePointer next) {
    Findings& findings = findings_of(*conversion);
    if (!conversion->has_failed && !next->failure && conversion->item.kind == Item::Kind::Picture) {
      const bool is_decoded = !conversion->targets[0].is_skipped;
      attempt(*next, [&] {
        if (is_decoded) {
          examine_frame(*next, findings);
        } else {
          examine_undecoded(conversion->item, findings);
        }
      });
    }
    if (next->failure && !conversion->has_failed.exchange(true))
      conversion->failure = message_of(next->failure, conversion->item);
    const bool is_last = next->is_last;
    next.reset();
    ++conversion->frames_written;
    if (!is_last) return;
    conversion->item.content = Bytes();
    completed_.push(conversion->order, conversion, [&](const ConversionPointer& complete) { report(*complete); });
  });
  return {};
}

void Inspector::finish() {
  progress_.reset();
  if (const Totals::Pool pool = totals_.result(); pool.files > 0) {
    Json facts{{"files", pool.files}};
    add_moments(facts, pool.channels);
    print(facts);
  }
  report_failures(failures_, inputs_, job_.log);
}

Inspector::Findings& Inspector::findings_of(const Conversion& conversion) {
  const std::scoped_lock lock(mutex_);
  return findings_[conversion.order];
}

void Inspector::examine_frame(Picture& picture, Findings& findings) const {
  if (picture.renditions.empty()) return;
  if (const std::optional<EncodedImage>& file = picture.original) {
    const Image header = file->describe({.max_pixels = options_.batch.max_pixels});
    findings.facts = with_context(file->name, [&] { return facts_of(header); });
    for (std::size_t page = 1; options_.check && file->codec->has_pages && page < header.frames; ++page)
      file->decode({.max_pixels = options_.batch.max_pixels, .frame = page});
    if (options_.hash)
      findings.facts["hash"] =
          fmt::format("{:016x}", image::perceptual_hash(finished(picture.renditions.back()).pixels));
  }
  // Pictures that only follow one another in a file have no header that counts them.
  findings.facts["frames"] = std::max(++findings.frames, findings.facts["frames"].get<std::size_t>());
  if (!options_.stats) return;
  const std::vector<image::Moments> channels = image::moments_of(finished(picture.renditions[0]));
  if (findings.moments.empty()) findings.moments.resize(channels.size());
  if (channels.size() != findings.moments.size()) fail("{}: it has other channels than the first frame", picture.name);
  for (std::size_t i = 0; i < channels.size(); ++i) findings.moments[i].add(channels[i]);
}

void Inspector::examine_undecoded(const Item& item, Findings& findings) const {
  if (!holds_array(item, job_)) {
    const Image header = describe_picture(open_item(item, job_.call), SIZE_MAX);
    findings.facts = with_context(item.name, [&] { return facts_of(header); });
    return;
  }
  if (std::optional<Json> container = options_.stats ? std::nullopt : describe_container(item, options_.check, job_)) {
    findings.facts = *std::move(container);
    return;
  }
  const DescribedArray described = describe_array(item, options_.table, job_);
  findings.facts = described.facts;
  if (!options_.check && !options_.stats) return;
  const std::vector<image::Moments> channels =
      with_context(item.name, [&] { return image::moments_of(described.array, described.channels); });
  if (options_.stats) findings.moments = channels;
}

void Inspector::report(const Conversion& conversion) {
  std::unique_lock lock(mutex_);
  const Findings findings = std::move(findings_.extract(conversion.order).mapped());
  lock.unlock();
  if (conversion.item.kind == Item::Kind::Archive) return;
  ++inputs_;
  if (progress_) progress_->advance();
  Json facts{{"input", name_as_given(conversion.item)}, {"status", conversion.has_failed ? "error" : "ok"}};
  if (conversion.has_failed) {
    ++failures_;
    job_.log.error(conversion.failure);
    facts["error"] = conversion.failure;
    if (job_.options.json) print(facts);
    return;
  }
  facts.update(findings.facts);
  add_moments(facts, findings.moments);
  if (options_.stats && facts.contains("dtype")) {
    totals_.add_array(findings.moments);
  } else if (options_.stats) {
    totals_.add_picture(findings.moments);
  }
  print(facts);
}

void Inspector::print(const Json& facts) {
  // A progress bar must make way, since stdout may be the same terminal.
  if (progress_) job_.log.status({});
  job_.print(job_.options.json ? json_line(facts) : sentence_for(facts));
}

}  // namespace gpuc::info
