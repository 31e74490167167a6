#include "pipeline/collisions.hpp"

#include <algorithm>
#include <unordered_map>

#include <sys/stat.h>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/buffer_name.hpp"
#include "io/codecs/reader.hpp"
#include "runtime/replacement.hpp"

namespace gpuc::imgproc {
namespace {

namespace fs = std::filesystem;

std::string real_path(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path);
  const fs::path resolved = fs::weakly_canonical(whole, error);
  return error ? whole.lexically_normal() : resolved;
}

// Stands for {width}, {height}, and {index}, whose value shifted when the outputs joined the list. No file's name has
// it.
constexpr std::string_view any_number = "\x01";

// The name itself, and the name with numbers that could have come from fields replaced.
std::vector<std::string> with_any_numbers(const std::string& name, std::size_t most) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t most_numbers = 5;
  std::vector<std::string> patterns{name};
  // Whole numbers, from the end, in every combination.
  std::size_t before = name.size();
  for (std::size_t count = 0; count < most_numbers && before > 0; ++count) {
    const std::size_t last = name.find_last_of(digits, before - 1);
    if (last == std::string::npos) break;
    before = name.find_last_not_of(digits, last) + 1;
    if (parse_count(name.substr(before, last + 1 - before)).value_or(SIZE_MAX) > most) continue;
    for (std::size_t i = patterns.size(); i-- > 0;)
      patterns.push_back(std::string(patterns[i]).replace(before, last + 1 - before, any_number));
  }
  // One field may also touch the digits of a stem.
  for (std::size_t start = 0; (start = name.find_first_of(digits, start)) != std::string::npos; ++start) {
    for (std::size_t length = 1; start + length <= name.size(); ++length) {
      if (parse_count(name.substr(start, length)).value_or(SIZE_MAX) > most) break;
      patterns.push_back(std::string(name).replace(start, length, any_number));
    }
  }
  return patterns;
}

// Tells which inputs of a batch have the name of another's output.
class EarlierOutputs {
 public:
  EarlierOutputs(const std::vector<Item>& items, const Destinations& destinations, bool of_every_target,
                 const Invocation& call)
      : destinations_(destinations), call_(call), identities_(call), most_(items.size()) {
    for (const Item& item : items) {
      if (item.kind != Item::Kind::Picture) continue;
      for (const Target& target : destinations.targets_of(item, "1")) {
        if (target.depends_on_size()) most_ = max_picture_side;
        if (of_every_target || target.depends_on_size())
          makers_.emplace(identities_.of(destinations.path_of(item, target, any_number, any_number, any_number)),
                          std::pair(&item, target));
      }
    }
  }

  const Item* maker_of(const Item& item) {
    const std::string self = identities_.of(item.name);
    const std::vector<std::string> patterns = with_any_numbers(self, most_);
    for (const std::string& pattern : patterns) {
      for (auto [entry, last] = makers_.equal_range(pattern); entry != last; ++entry) {
        const auto& [maker, target] = entry->second;
        if (identities_.of(maker->name) == self) continue;
        if (!target.depends_on_size() || std::ranges::count(patterns, name_by_own_size(item, *maker, target)) > 0)
          return maker;
        look_alikes.insert(self);
      }
    }
    return nullptr;
  }

  std::set<std::string> look_alikes;

 private:
  // trip-2019.jpg is no output of trip.jpg unless it is 2019 pixels wide.
  std::string name_by_own_size(const Item& item, const Item& maker, const Target& target) try {
    const auto [width, height] = ImageReader(call_.open(item.name), {}).next().value().size();
    return identities_.of(
        destinations_.path_of(maker, target, any_number, std::to_string(width), std::to_string(height)));
  } catch (const Error&) {
    return {};
  }

  const Destinations& destinations_;
  const Invocation& call_;
  Identities identities_;
  std::size_t most_;
  std::multimap<std::string, std::pair<const Item*, Target>> makers_;
};

// The outputs of one input are told apart by the template alone, whatever the input is.
void refuse_like_targets(const Destinations& destinations, const Item& item) {
  if (destinations.kind() == SinkKind::Viewing) return;
  const std::vector<Target> targets = destinations.targets_of(item, "1");
  for (std::size_t i = 1; i < targets.size(); ++i) {
    const std::string title = targets[i].name.title();
    const auto has_title = [&](const Target& other) { return other.name.title() == title; };
    if (std::ranges::none_of(std::span(targets).first(i), has_title)) continue;
    if (destinations.kind() == SinkKind::Stack)
      fail_usage("a stack has one row for each picture, so it takes no lists");
    fail_usage("two outputs of a picture would both be {}; {}", title,
               destinations.kind() == SinkKind::Archives
                   ? "an archive can take a list of formats, or of presets with {preset} in its name"
                   : "a template with {width}, {height}, {ext} or {preset} keeps them apart");
  }
}

void refuse_colliding_files(const std::vector<Task>& tasks, const Invocation& call) {
  struct Names {
    std::string input;
    std::vector<std::string> outputs;
  };
  std::vector<Names> names(tasks.size());
  parallel_ranges(tasks.size(), 1024, available_threads(), [&](std::size_t begin, std::size_t end) {
    Identities identities(call);
    for (std::size_t i = begin; i < end; ++i) {
      names[i].input = identities.of(tasks[i].item.name);
      if (tasks[i].item.kind != Item::Kind::Picture) continue;
      for (const Target& target : tasks[i].targets) names[i].outputs.push_back(identities.of(target.name.name));
    }
  });
  std::unordered_map<std::string_view, std::size_t> writers(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (std::size_t target = 0; target < names[i].outputs.size(); ++target) {
      const auto [other, is_new] = writers.try_emplace(names[i].outputs[target], i);
      if (is_new) continue;
      fail_usage(
          "{} and {} would both be written to {}; a template with {{dir}}, {{ext}} or {{index}} keeps them apart",
          tasks[other->second].item.name, tasks[i].item.name, tasks[i].targets[target].name.name);
    }
  }
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto writer = writers.find(names[i].input);
    if (writer == writers.end() || writer->second == i) continue;
    fail_usage(
        "the result of {} would replace {}, which is also an input; if an earlier run made it, add --skip-existing",
        tasks[writer->second].item.name, tasks[i].item.name);
  }
}

// Gives whether an archive is to be replaced by what is made from it.
bool refuse_colliding_containers(const Work& work, bool force, const Invocation& call) {
  Identities identities(call);
  const bool is_one_each = work.destinations->patterns()[0].names.has(NameTemplate::Field::Archive);
  std::map<std::string, const Task*> writers;
  bool any_exists = false;
  for (const Task& task : is_one_each ? std::span(work.tasks) : std::span(work.tasks).first(1)) {
    for (const Target& target : task.targets) {
      const std::string& path = target.name.container;
      if (path == "-" || buffer_name(path)) continue;
      const Task* other = writers.try_emplace(identities.of(path), &task).first->second;
      if (other != &task) fail_usage("{} and {} would both be written to {}", other->item.name, task.item.name, path);
      std::error_code ignored;
      any_exists |= fs::exists(call.resolve(path), ignored);
    }
  }
  if (!any_exists) return false;
  bool replaces_archive = false;
  for (const Task& task : work.tasks) {
    const auto is_stdin = [&](const auto& entry) { return replaces(entry.first, "-", call); };
    const auto writer =
        task.item.name == "-" ? std::ranges::find_if(writers, is_stdin) : writers.find(identities.of(task.item.name));
    if (writer == writers.end()) continue;
    const bool is_own = task.item.kind == Item::Kind::Archive && work.destinations->kind() == SinkKind::Archives &&
                        (!is_one_each || writer->second == &task);
    if (!is_own) fail_usage("the output would replace {}, which is also an input", task.item.name);
    if (!force)
      fail("{}: replacing it would lose the original pictures; write to another name, or add --force", task.item.name);
    replaces_archive = true;
  }
  return replaces_archive;
}

}  // namespace

std::string Identities::of(const std::string& name) {
  if (name == "-") return name;
  const fs::path path = call_.resolve(name);
  if (struct stat status{}; lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) return real_path(path);
  const std::string_view whole = path.native();
  const std::string_view folder = whole.substr(0, whole.rfind('/') + 1);
  auto known = folders_.find(folder);
  if (known == folders_.end())
    known = folders_.emplace(folder, fs::path(real_path(folder.empty() ? "." : folder)) / "").first;
  return known->second + std::string(whole.substr(folder.size()));
}

void refuse_collisions(Work& work, const ImgprocOptions& options, const Invocation& call) {
  if (work.tasks.empty()) return;
  const Item& first = work.tasks[0].item;
  refuse_like_targets(*work.destinations, first.kind == Item::Kind::Picture
                                              ? first
                                              : Item{.name = "picture.jpg", .archive = first.archive});
  if (work.destinations->kind() != SinkKind::Files) {
    work.replaces_archive = refuse_colliding_containers(work, options.force, call);
  } else if (work.is_batch || work.tasks[0].targets.size() > 1) {
    refuse_colliding_files(work.tasks, call);
  }
}

std::set<std::string> deal_with_earlier_outputs(std::vector<Item>& items, const Destinations& destinations,
                                                const ImgprocOptions& options, const Invocation& call) {
  const bool drops = options.skip_existing || options.update;
  const bool has_sizes =
      std::ranges::any_of(destinations.patterns(), [](const Pattern& pattern) { return pattern.names.has_size(); });
  if (!drops && !has_sizes) return {};
  EarlierOutputs earlier(items, destinations, drops, call);
  std::vector<Item> kept;
  std::vector<std::pair<const Item*, const Item*>> made;
  for (const Item& item : items) {
    const Item* maker = earlier.maker_of(item);
    if (maker) made.emplace_back(maker, &item);
    if (!maker) kept.push_back(item);
  }
  // Names such as {index}.jpg may all seem to come from one another.
  if (kept.empty()) return earlier.look_alikes;
  for (const auto& [maker, item] : made) {
    if (!drops)
      fail_usage(
          "a result of {} would replace {}, which is also an input; if an earlier run made it, add --skip-existing",
          maker->name, item->name);
    if (options.update && !options.force && !destinations.is_up_to_date(item->name, *maker))
      fail_usage("the result of {} would replace {}, which may be an original; if an earlier run made it, add --force",
                 maker->name, item->name);
  }
  items = std::move(kept);
  return earlier.look_alikes;
}

ClaimedNames::ClaimedNames(const Work& work, const Invocation& call) : identities_(call) {
  if (!work.has_archives || work.destinations->kind() != SinkKind::Files) return;
  for (const Task& task : work.tasks) inputs_.insert(key_of({task.item.name}));
}

std::optional<std::string> ClaimedNames::claim(const Item& item, std::span<const Target> targets) {
  // An archive that is finished takes no more members.
  if (const std::string& container = targets[0].name.container; container != container_) {
    container_ = container;
    outputs_.clear();
  }
  for (const Target& target : targets) {
    // A member that passes through has one name for all the formats.
    if (item.kind == Item::Kind::Other && &target != targets.data()) break;
    const std::uint64_t key = key_of(target.name);
    if (item.member && inputs_.contains(key))
      return fmt::format("{}: its result would replace {}, which is also an input", item.name, target.name.title());
    if (!outputs_.insert(key).second) {
      return fmt::format("{}: an earlier input is written to {} too{}", item.name, target.name.title(),
                         container_.empty() ? "; {archive}, {dir} or {index} in -o keeps them apart" : "");
    }
  }
  return std::nullopt;
}

std::uint64_t ClaimedNames::key_of(const OutputName& name) {
  return digest_of(bytes_of(name.container.empty() ? identities_.of(name.name) : name.title())).low;
}

}  // namespace gpuc::imgproc
