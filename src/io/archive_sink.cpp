#include "io/archive_sink.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <sys/stat.h>

namespace gpuc {
namespace {

// The first dot after the last slash. A WebDataset sample's key ends there.
std::size_t first_dot(const std::string& name) { return name.find('.', name.rfind('/') + 1); }

// One archive that is being written.
// A member that has a picture's stem, as a.json has a.jpg's, is its companion. If the picture fails, its companions are
// orphans, and are left out.
class OpenTar {
 public:
  OpenTar(const Invocation& call, std::string path)
      : call_(call), path_(std::move(path)), output_(call.create_with_folders(path_)) {}

  void note_input() { ++inputs_; }
  void note_broken_input() { has_broken_input_ = true; }

  void note_failure(const std::string& name, bool drops_companions) {
    has_failures_ = true;
    if (drops_companions) failed_stems_.insert(safe_relative_path(name.substr(0, name.rfind('.'))));
  }

  void add_picture(const ArchiveMember& member, ByteView content) {
    release_held();
    has_npy_pictures_ |= !names_picture_member(member.name);
    write(member, content);
  }

  // A sample's members are usually consecutive, so these are held until it is known whether its picture failed.
  void add_other(ArchiveMember member, const Bytes& content) {
    constexpr std::size_t most_held = 16;
    const auto sample_of = [](const std::string& name) { return name.substr(0, first_dot(name)); };
    const bool starts_sample = !held_.empty() && sample_of(held_.back().first.name) != sample_of(member.name);
    if (starts_sample || held_.size() == most_held) release_held();
    // A large one is not worth copying, unless it cannot be taken back.
    if (content.size() > mebibyte && output_.can_seek()) {
      release_held();
      if (!is_orphan(member)) write(member, content);
      return;
    }
    held_.emplace_back(std::move(member), content);
  }

  void finish(bool is_durable) {
    release_held();
    const bool only_input_is_broken = has_broken_input_ && inputs_ == 1;
    const bool everything_failed = (has_failures_ || has_broken_input_) && members_ == 0;
    if (only_input_is_broken || everything_failed) return;
    writer_.finish();
    std::optional<Output> cleaned = without_orphans();
    Output& output = cleaned ? *cleaned : output_;
    if (is_durable) output.make_durable();
    output.commit();
  }

 private:
  bool is_orphan(const ArchiveMember& member) const {
    if (failed_stems_.empty() || member.type == ArchiveMember::Type::Folder) return false;
    const bool is_hard_link = member.type == ArchiveMember::Type::HardLink;
    const bool is_picture = has_npy_pictures_ ? names_picture(member.name) : names_picture_member(member.name);
    if (is_picture && !is_hard_link) return false;
    const auto has_failed_stem = [&](const std::string& name) {
      for (std::size_t dot = first_dot(name); dot != std::string::npos; dot = name.find('.', dot + 1)) {
        if (failed_stems_.contains(name.substr(0, dot))) return true;
      }
      return false;
    };
    return has_failed_stem(safe_relative_path(member.name)) ||
           (is_hard_link && has_failed_stem(safe_relative_path(member.link)));
  }

  void release_held() {
    for (const auto& [member, content] : std::exchange(held_, {})) {
      if (!is_orphan(member)) write(member, content);
    }
  }

  void write(const ArchiveMember& member, ByteView content) {
    writer_.add(member, content);
    ++members_;
  }

  // A companion may have been written long before its picture failed. A file can be copied without it; a pipe cannot.
  std::optional<Output> without_orphans() const {
    if (failed_stems_.empty() || !output_.can_seek()) return std::nullopt;
    const auto open_draft = [&] { return Input::open(output_.draft().path(), path_); };
    ArchiveReader scan(open_draft());
    std::optional<ArchiveMember> member = scan.next();
    while (member && !is_orphan(*member)) member = scan.next();
    if (!member) return std::nullopt;

    Output copy = call_.create_binary(path_);
    ArchiveWriter writer(copy);
    for (ArchiveReader reader(open_draft()); (member = reader.next());) {
      if (!is_orphan(*member)) writer.add(*member, reader.content());
    }
    writer.finish();
    return copy;
  }

  const Invocation& call_;
  std::string path_;
  Output output_;
  ArchiveWriter writer_{output_};
  std::vector<std::pair<ArchiveMember, Bytes>> held_;
  std::set<std::string> failed_stems_;
  std::size_t inputs_ = 0;
  std::size_t members_ = 0;
  bool has_npy_pictures_ = false;
  bool has_failures_ = false;
  bool has_broken_input_ = false;
};

class ArchiveSink final : public Sink {
 public:
  ArchiveSink(const Invocation& call, bool replaces_input) : call_(call), replaces_input_(replaces_input) {}

  std::unique_ptr<Entry> create(const Item& item, const OutputName& name, bool /*replaces_input*/) override {
    ArchiveMember member = item.member ? *item.member : ArchiveMember();
    if (struct stat status{}; !item.member && stat(call_.resolve(item.name).c_str(), &status) == 0)
      member.modified = status.st_mtime;
    member.name = name.name;
    return std::make_unique<Member>(*this, std::move(member), name.container);
  }

  bool is_ordered() const override { return true; }

  void announce(const Item& item, std::span<const OutputName> names, Verdict verdict) override {
    finish_all_but(names);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const OutputName& name = names[i];
      const bool is_repeat = std::ranges::any_of(names.first(i), [&](const OutputName& earlier) {
        return earlier.container == name.container && earlier.name == name.name;
      });
      if (is_repeat) continue;
      OpenTar& tar = open_.try_emplace(name.container, call_, name.container).first->second;
      if (item.kind == Item::Kind::Unreadable && !item.member) {
        tar.note_broken_input();
        continue;
      }
      if (!item.member) tar.note_input();
      if (verdict != Verdict::Done) {
        const bool is_picture = !item.member || names_picture_member(item.member->name);
        tar.note_failure(name.name, is_picture && verdict == Verdict::Failed);
      } else if (item.kind == Item::Kind::Other && item.member->type != ArchiveMember::Type::Special &&
                 !name.name.empty()) {
        tar.add_other({name.name, item.member->type, name.link, item.member->modified, item.member->permissions},
                      item.content);
      }
    }
  }

  void finish() override { finish_all_but({}); }

 private:
  class Member final : public Entry {
   public:
    Member(ArchiveSink& sink, ArchiveMember member, std::string container)
        : sink_(sink), member_(std::move(member)), container_(std::move(container)) {}

    void write(ByteView bytes) override { append(content_, bytes); }

    std::optional<std::string> place() override {
      sink_.open_.at(container_).add_picture(member_, content_);
      return std::nullopt;
    }

   private:
    ArchiveSink& sink_;
    ArchiveMember member_;
    std::string container_;
    Bytes content_;
  };

  void finish_all_but(std::span<const OutputName> names) {
    for (auto tar = open_.begin(); tar != open_.end();) {
      const bool goes_on = std::ranges::count(names, tar->first, &OutputName::container) > 0;
      if (!goes_on) tar->second.finish(replaces_input_);
      tar = goes_on ? std::next(tar) : open_.erase(tar);
    }
  }

  const Invocation& call_;
  bool replaces_input_;
  std::map<std::string, OpenTar> open_;
};

}  // namespace

std::unique_ptr<Sink> archive_sink(const Invocation& call, bool replaces_input) {
  return std::make_unique<ArchiveSink>(call, replaces_input);
}

}  // namespace gpuc
