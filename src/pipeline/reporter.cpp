#include "pipeline/reporter.hpp"

#include "runtime/json.hpp"

namespace gpuc::imgproc {

Reporter::Reporter(Job& job, const Work& work)
    : job_(job), has_one_output_(work.tasks.size() == 1 && !work.has_archives), counts_files_(work.is_batch) {
  for (const auto& [input, output] : work.skipped) report_skipped(input, output);
  if (!work.skipped.empty()) job.log.detail(fmt::format("skipping {} whose output exists", work.skipped.size()));
  for (const Item& item : work.unreadable) report_failure(item.name, "", item.problem);
  // A bar would draw over the pictures.
  if (counts_files_ && !work.viewing.terminal)
    progress_.emplace(job.log, "files", work.has_archives ? 0 : work.tasks.size());
}

void Reporter::frame_written(Conversion& conversion, bool counts) {
  give_notices(conversion);
  if (!counts) return;
  if (!progress_) progress_.emplace(job_.log, "frames", 0);
  progress_->advance();
}

void Reporter::report(Conversion& conversion) {
  const Item& item = conversion.item;
  if (!counts_files_) progress_.reset();
  if (conversion.has_failed) {
    const Target& first = conversion.targets[0];
    const bool has_name =
        !first.depends_on_size() && (item.kind == Item::Kind::Picture || !first.name.container.empty());
    report_failure(item.name, has_name ? first.name.title() : "", conversion.failure);
  } else if (item.kind == Item::Kind::Picture) {
    ++inputs_;
    give_notices(conversion);
    for (std::size_t i = 0; i < conversion.outcomes.size(); ++i) {
      const Outcome& outcome = conversion.outcomes[i];
      const std::string output = outcome.sized_name.value_or(conversion.targets[i].name.title());
      if (outcome.is_skipped) report_skipped(item.name, output);
      if (outcome.frames > 0) report_outcome(item, output, outcome);
    }
  }
  if (progress_ && item.kind == Item::Kind::Picture) progress_->advance();
}

void Reporter::finish() {
  progress_.reset();
  report_failures(failures_, inputs_, job_.log);
}

void Reporter::report_failure(const std::string& input, const std::string& output, const std::string& message) {
  ++inputs_;
  ++failures_;
  job_.log.error(message);
  if (job_.options.json)
    job_.print(json_line({{"input", input}, {"output", output}, {"status", "error"}, {"error", message}}));
}

void Reporter::report_outcome(const Item& item, const std::string& output, const Outcome& outcome) {
  const std::optional<image::Verification>& check = outcome.verification;
  if (check) {
    job_.log.notice(fmt::format("{}: verified {} pixels against float64: largest error {:.2g}, tolerance {}", item.name,
                                check->pixels, check->max_error, check->tolerance));
  }
  if (!job_.options.json) return;
  Json json{{"input", item.name},
            {"output", output},
            {"status", "ok"},
            {"format", name_in(image_formats, outcome.format)},
            {"width", outcome.layout.width},
            {"height", outcome.layout.height},
            {"channels", outcome.layout.channels},
            {"depth", static_cast<int>(outcome.layout.depth)},
            {"frames", outcome.frames},
            {"device", job_.device_name()}};
  if (const std::optional<std::size_t> row = outcome.entry ? outcome.entry->row() : std::nullopt) json["row"] = *row;
  if (check)
    json["verify"] = {{"checked", check->pixels}, {"max_error", check->max_error}, {"tolerance", check->tolerance}};
  job_.print(json_line(json));
}

void Reporter::report_skipped(const std::string& input, const std::string& output) {
  if (job_.options.json) job_.print(json_line({{"input", input}, {"output", output}, {"status", "skipped"}}));
}

void Reporter::give_notices(Conversion& conversion) {
  const std::size_t first = counts_files_ ? 0 : std::exchange(notices_given_, conversion.notices.size());
  for (const std::string& notice : std::span(conversion.notices).subspan(first)) job_.log.notice(notice);
  if (!conversion.position_removed || told_of_position_.exchange(true)) return;
  job_.log.notice(fmt::format("{}: the camera's position is left out{}; --metadata all keeps it",
                              conversion.item.name == "-" ? "stdin" : conversion.item.name,
                              has_one_output_ ? "" : ", here and in any other new file"));
}

}  // namespace gpuc::imgproc
