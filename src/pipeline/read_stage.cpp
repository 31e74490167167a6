#include "pipeline/read_stage.hpp"

#include "base/cancellation.hpp"
#include "pipeline/plan_stage.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::imgproc {
namespace {

constexpr std::size_t most_ahead = 128;
constexpr std::size_t most_bytes_ahead = 4 * mebibyte;

std::vector<Item> take_items(std::vector<Task>& tasks) {
  std::vector<Item> items;
  items.reserve(tasks.size());
  for (Task& task : tasks) items.push_back(std::move(task.item));
  return items;
}

}  // namespace

ReadStage::ReadStage(const StageContext& context, Work& work)
    : context_(context),
      claims_names_(context.destinations.kind() == SinkKind::Archives ||
                    (context.destinations.kind() == SinkKind::Files && work.has_archives && !context.inspects())),
      claimed_(work, context.job.call),
      source_(context.job.call, take_items(work.tasks), std::move(work.piped),
              {context.destinations.kind() == SinkKind::Archives, context.stop}) {
  tasks_ = std::move(work.tasks);
}

ReadStage::Next ReadStage::next_input() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_.empty() || !is_reading_ahead_; });
  const bool runs_low = ready_.size() < most_ahead / 2 && ready_bytes_ < most_bytes_ahead / 2;
  if (runs_low && !is_reading_ahead_ && !has_ended_) read_ahead(lock);
  if (ready_.empty()) return {nullptr, has_ended_};
  ConversionPointer conversion = std::move(ready_.front());
  ready_.pop_front();
  ready_bytes_ -= conversion->item.content.size();
  return {std::move(conversion), ready_.empty() && has_ended_};
}

// Only one thread can read an archive. It keeps at that while the others take what it has read, since handing the
// archive from thread to thread would take longer than reading a small member.
void ReadStage::read_ahead(std::unique_lock<std::mutex>& lock) {
  is_reading_ahead_ = true;
  std::exception_ptr failure;
  while (!has_ended_ && ready_.size() < most_ahead && ready_bytes_ < most_bytes_ahead) {
    lock.unlock();
    ConversionPointer conversion;
    try {
      conversion = take_from_source();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    has_ended_ = !conversion || source_.is_done();
    if (!conversion) break;
    ready_bytes_ += conversion->item.content.size();
    ready_.push_back(std::move(conversion));
    changed_.notify_one();
  }
  is_reading_ahead_ = false;
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
}

ConversionPointer ReadStage::take_from_source() {
  throw_if_cancelled(context_.stop);
  std::optional<Item> item = source_.next();
  if (!item) return nullptr;
  auto conversion = std::make_shared<Conversion>();
  conversion->order = items_++;
  conversion->item = *std::move(item);
  find_targets(*conversion, tasks_[source_.position()]);
  return conversion;
}

void ReadStage::find_targets(Conversion& conversion, Task& task) {
  const Destinations& destinations = context_.destinations;
  Item& item = conversion.item;
  if (item.kind == Item::Kind::Picture || (item.kind == Item::Kind::Unreadable && item.member)) ++pictures_;
  if (task.index.empty()) {
    conversion.index = std::to_string(pictures_);
    conversion.targets = destinations.targets_of(item, conversion.index);
    for (std::size_t i = 0; i < task.targets.size(); ++i) conversion.targets[i].is_skipped = task.targets[i].is_skipped;
  } else {
    conversion.index = std::move(task.index);
    conversion.targets = std::move(task.targets);
  }
  const bool is_passed_file = item.kind == Item::Kind::Other && item.member->type == ArchiveMember::Type::File;
  if (!claims_names_ || (item.kind != Item::Kind::Picture && !is_passed_file)) return;
  conversion.failure = claimed_.claim(item, conversion.targets).value_or("");
  conversion.is_duplicate = !conversion.failure.empty();
}

void ReadStage::open(Picture& picture) {
  Conversion& conversion = *picture.conversion;
  Item& item = conversion.item;
  const bool to_files = context_.destinations.kind() == SinkKind::Files;
  conversion.outcomes.resize(conversion.targets.size());
  picture.share = share_of_host(item.content.size(), 0);
  bool is_wanted = false;
  for (std::size_t i = 0; i < conversion.targets.size(); ++i) {
    Target& target = conversion.targets[i];
    const bool is_named_file = to_files && item.kind == Item::Kind::Picture && !target.depends_on_size();
    if (is_named_file && item.member && context_.destinations.is_up_to_date(target.name.name, item))
      target.is_skipped = conversion.outcomes[i].is_skipped = true;
    conversion.in_place.push_back(is_named_file && !item.member &&
                                  replaces(target.name.name, item.name, context_.job.call));
    is_wanted |= !target.is_skipped;
  }
  attempt(picture, [&] {
    if (item.kind == Item::Kind::Unreadable) fail("{}", item.problem);
    if (!conversion.failure.empty()) fail("{}", conversion.failure);
    if (item.kind != Item::Kind::Picture || !is_wanted) return;
    const auto may_animate = [&](const Target& target) {
      return !target.is_skipped && (context_.inspects() || !target.format || codec_of(*target.format).animation.writer);
    };
    const Frames frames = std::ranges::any_of(conversion.targets, may_animate) ? Frames::All : Frames::First;
    conversion.reader.emplace(source_.open(item), decode_options(context_), context_.options.raw, frames);
    conversion.may_wait = conversion.reader->may_wait();
    for (std::size_t i = 0; !context_.is_batch && i < conversion.targets.size(); ++i) {
      const Target& target = conversion.targets[i];
      if (!target.is_skipped)
        conversion.outcomes[i].entry = context_.sink->create(item, target.name, conversion.in_place[i]);
    }
  });
}

void ReadStage::read(Picture& picture) const {
  Conversion& conversion = *picture.conversion;
  picture.frame = conversion.frames_read++;
  picture.is_last = true;
  if (picture.failure || !conversion.reader || conversion.has_failed || conversion.needs_no_more_frames) return;
  attempt(picture, [&] {
    ImageReader& reader = *conversion.reader;
    picture.name = reader.name();
    picture.encoded = reader.next();
    if (context_.inspects() && picture.frame == 0) picture.original = picture.encoded;
    picture.is_last = !picture.encoded || !reader.may_have_more();
    picture.earlier_history = std::move(conversion.latest_history);
    if (!picture.is_last) conversion.latest_history = picture.history.emplace().get_future();
    const bool guards_input = !context_.options.force && std::ranges::count(conversion.in_place, true) > 0;
    if (!picture.encoded && guards_input && reader.has_trailer())
      with_context(reader.name(), [] { refuse_losses({"the trailer after it"}); });
  });
  if (picture.is_last) conversion.reader.reset();
}

}  // namespace gpuc::imgproc
