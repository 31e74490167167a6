#include "io/source.hpp"

#include "base/fail.hpp"
#include "io/codecs/reader.hpp"
#include "io/metadata/summary.hpp"

namespace gpuc {
namespace {

std::string title_of_archive(const std::string& path) { return path == "-" ? "stdin" : path; }

// Whatever its name, such a member must not be copied as it is.
bool is_picture_with_position(const Item& item) try {
  const ByteView content = item.content;
  const Codec* codec = sniff_codec(content.first(std::min(content.size(), sniffed_bytes)));
  if (!codec || !codec->holds_metadata) return false;
  return has_position(describe_picture(Input::of_bytes(item.content, item.name), SIZE_MAX).metadata);
} catch (const Error&) {
  return false;
}

}  // namespace

Source::Source(const Invocation& call, std::vector<Item> listed, std::optional<Input> piped, Options options)
    : call_(call), listed_(std::move(listed)), piped_(std::move(piped)), options_(std::move(options)) {
  for (const Item& item : listed_) {
    std::error_code ignored;
    if (item.kind == Item::Kind::Archive)
      may_wait_ |= item.name == "-" || std::filesystem::is_other(call.resolve(item.name), ignored);
  }
}

std::optional<Item> Source::next() {
  if (std::optional<Item> member = archive_ ? next_member() : std::nullopt) return member;
  if (next_ == listed_.size()) return std::nullopt;
  Item item = std::move(listed_[next_++]);
  if (item.kind == Item::Kind::Archive) archive_ = item.name;
  return item;
}

Input Source::open(Item& item) {
  return item.member ? Input::of_bytes(std::move(item.content), item.name) : open_path(item.name);
}

std::optional<Item> Source::next_member() {
  const std::string path = archive_.value();
  std::optional<Item> failure;
  try {
    if (!reader_) with_context(title_of_archive(path), [&] { reader_.emplace(open_path(path)); });
    while (std::optional<ArchiveMember> member =
               with_context(title_of_archive(path), [&] { return reader_->next(); })) {
      Item item = item_for(*std::move(member));
      if (item.kind != Item::Kind::Other || options_.keeps_others) return item;
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    failure = {.name = path, .kind = Item::Kind::Unreadable, .problem = error.what(), .archive = path};
  }
  reader_.reset();
  archive_.reset();
  return failure;
}

Item Source::item_for(ArchiveMember member) {
  using enum ArchiveMember::Type;
  const std::string inside = safe_relative_path(member.name);
  const std::size_t slash = inside.rfind('/');
  const bool is_link = member.type == SymbolicLink || member.type == HardLink;
  // A hidden picture that is not to be kept is left out, as in a folder.
  const bool has_picture_name = names_picture_member(inside) && (options_.keeps_others || names_picture(inside));
  const bool is_picture = has_picture_name && (member.type == File || (is_link && !options_.keeps_others));
  Item item{.name = title_of_archive(archive_.value()) + "/" + inside,
            .folder = inside.substr(0, slash == std::string::npos ? 0 : slash),
            .from_folder = true,
            .kind = is_picture ? Item::Kind::Picture : Item::Kind::Other,
            .archive = archive_.value(),
            .member = std::make_shared<const ArchiveMember>(std::move(member))};
  try {
    if (is_picture && is_link)
      fail("it is a link to {}; make the archive with tar --dereference --hard-dereference", item.member->link);
    if (item.member->type == File && (is_picture || options_.keeps_others)) item.content = reader_.value().content();
    if (!is_picture && is_picture_with_position(item)) item.kind = Item::Kind::Picture;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    item.kind = Item::Kind::Unreadable;
    item.problem = fmt::format("{}: {}", item.name, error.what());
  }
  return item;
}

Input Source::open_path(const std::string& path) {
  Input input = path == "-" && piped_ ? std::move(*piped_) : call_.open(path);
  input.stop_on(options_.stop);
  return input;
}

}  // namespace gpuc
