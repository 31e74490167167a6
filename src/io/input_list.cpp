#include "io/input_list.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/reader.hpp"
#include "io/codecs/unsupported.hpp"

namespace gpuc {
namespace {

namespace fs = std::filesystem;

Item unreadable_item(std::string path, std::string problem) {
  return {.name = std::move(path), .kind = Item::Kind::Unreadable, .problem = std::move(problem)};
}

}  // namespace

bool is_folder(const Invocation& call, const std::string& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(call.resolve(path), ignored);
}

bool is_archive(const Invocation& call, const std::string& path) {
  return archive_stem(path) && !is_folder(call, path);
}

bool is_pipe(const Invocation& call, const std::string& path) {
  std::error_code ignored;
  return path == "-" || fs::is_fifo(call.resolve(path), ignored);
}

Item hold_content(Input pipe, const std::string& path) {
  return {.name = pipe.name(),
          .archive = path,
          .member = std::make_shared<const ArchiveMember>(),
          .content = pipe.read_rest()};
}

Input open_item(const Item& item, const Invocation& call) {
  return item.member ? Input::of_bytes(item.content, item.name) : call.open(item.name);
}

std::vector<std::string> parse_file_list(std::string text, const std::string& list, bool null_separated) {
  // Names are bytes, so the text is converted only when a byte-order mark says that an editor saved it.
  const bool marked = text.starts_with("\xef\xbb\xbf") || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  if (marked && !null_separated) text = normalise_text(text);
  if (!null_separated && text.find('\0') != std::string::npos)
    fail_usage("{}: the names are separated by NULs; add -0", list);
  if (!null_separated) std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, null_separated ? '\0' : '\n')) {
    if (!trim(line).empty()) lines.emplace_back(line);
  }
  return lines;
}

void InputList::add(const std::string& path) {
  if (is_folder(call_, path)) return walk(path, {});
  if (path == "-" || archive_stem(path))
    return items.push_back({.name = path, .kind = Item::Kind::Archive, .archive = path});
  std::error_code ignored;
  const bool may_look = refusal_by_extension(extension_of(path)) && fs::is_regular_file(call_.resolve(path), ignored);
  if (const std::optional<std::string> refusal = may_look ? refusal_of(path) : std::nullopt)
    return unreadable.push_back(unreadable_item(path, *refusal));
  items.push_back({path, safe_relative_path(fs::path(path).parent_path().native())});
}

void InputList::add_listed(const std::string& list, bool null_separated) {
  std::string text(text_of(call_.open(list).read_rest()));
  for (const std::string& line : parse_file_list(std::move(text), list, null_separated)) {
    std::string name(trim(line));
    // Blanks around a line are part of the name only if there is such a file.
    std::error_code ignored;
    if (null_separated || (name != line && fs::exists(call_.resolve(line), ignored))) name = line;
    add(name == "-" ? "./-" : name);
  }
}

void InputList::require_some(const std::vector<std::string>& paths) const {
  if (items.empty() && unreadable.empty())
    fail("{}: no pictures there{}", join(paths, ", "), recursive_ ? "" : "; -r also looks in its folders");
}

// The message for a file whose extension names a format that is not read. Such a file gets no output name, or IMG_1.CR2
// would collide with the IMG_1.JPG beside it. A file that holds a readable picture under such a name is accepted.
std::optional<std::string> InputList::refusal_of(const std::string& path) const try {
  const std::optional<std::string> refusal = refusal_by_extension(extension_of(path));
  if (!refusal) return std::nullopt;
  Input input = call_.open(path);
  if (looks_like_picture(input) && !looks_like_tiff(input.peek(4)) && !looks_like_tga(input.peek(18)))
    return std::nullopt;
  return fmt::format("{}: {}", path, *refusal);
} catch (const Error& error) {
  return error.what();
}

// NOLINTNEXTLINE(misc-no-recursion): links to folders are not followed, so it ends.
void InputList::walk(const fs::path& root, const fs::path& below) {
  const fs::path folder = below.empty() ? root : root / below;
  std::vector<std::pair<std::string, bool>> entries;
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(call_.resolve(folder), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string& path = entry->path().native();
    std::string name = path.substr(path.rfind('/') + 1);
    if (name.starts_with('.')) continue;
    const auto is_this_entry = [&](const fs::path& output) { return fs::equivalent(path, output, ignored); };
    if (!entry->is_directory(ignored)) {
      if (names_picture(name) && !entry->is_other(ignored)) entries.emplace_back(std::move(name), false);
    } else if (recursive_ && !entry->is_symlink(ignored) && std::ranges::none_of(output_folders_, is_this_entry)) {
      entries.emplace_back(std::move(name), true);
    }
  }
  if (error)
    unreadable.push_back(unreadable_item(folder, fmt::format("{}: cannot list: {}", folder.string(), error.message())));
  std::ranges::sort(entries);
  const std::string prefix = folder / "";
  for (const auto& [name, is_subfolder] : entries) {
    if (is_subfolder) {
      walk(root, below / name);
    } else if (const std::optional<std::string> refusal = refusal_of(prefix + name)) {
      unreadable.push_back(unreadable_item(prefix + name, *refusal));
    } else {
      items.push_back({prefix + name, below, true});
    }
  }
}

}  // namespace gpuc
