#include "commands/imgproc/sources.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/image/formats.hpp"
#include "formats/image/reader.hpp"
#include "formats/image/unsupported.hpp"

namespace gpuc::imgproc {
namespace {

namespace fs = std::filesystem;

// Without its root or any "..", so that it cannot lead out of the output folder.
fs::path confined(const fs::path& folder) {
  fs::path result;
  for (const fs::path& part : folder.lexically_normal().relative_path()) {
    if (part != ".." && part != ".") result /= part;
  }
  return result;
}

bool has_picture_extension(const std::string& name) {
  constexpr std::array<std::string_view, 10> also_read{"apng", "btf", "dib",   "jif",  "jps",
                                                       "mpo",  "pjp", "pjpeg", "rgbe", "tf8"};
  const std::string extension = extension_of(name);
  return value_named(image_formats, extension).value_or(ImageFormat::Raw) != ImageFormat::Raw ||
         std::ranges::count(also_read, extension) > 0 || refusal_by_extension(extension);
}

}  // namespace

bool is_folder(const Invocation& call, const std::string& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(call.resolve(path), ignored);
}

void SourceList::add(const std::string& path) {
  if (is_folder(call_, path)) return walk(path, {});
  std::error_code ignored;
  const bool may_look = refusal_by_extension(extension_of(path)) && fs::is_regular_file(call_.resolve(path), ignored);
  if (const std::optional<std::string> refusal = may_look ? refusal_of(path) : std::nullopt)
    return unreadable.push_back({path, *refusal});
  sources.push_back({path, confined(fs::path(path).parent_path())});
}

void SourceList::add_listed(const std::string& list, bool null_separated) {
  std::string text(text_of(call_.open(list).read_rest()));
  // Names are bytes, so the text is converted only when a byte-order mark says that an editor saved it.
  const bool marked = text.starts_with("\xef\xbb\xbf") || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  if (marked && !null_separated) text = normalise_text(text);
  if (!null_separated && text.find('\0') != std::string::npos)
    fail_usage("{}: the names are separated by NULs; add -0", list);
  if (!null_separated) std::ranges::replace(text, '\r', '\n');
  for (const std::string_view line : split(text, null_separated ? '\0' : '\n')) {
    std::string name(trim(line));
    if (name.empty()) continue;
    // Blanks around a line are part of the name only if there is such a file.
    std::error_code ignored;
    if (null_separated || (name != line && fs::exists(call_.resolve(std::string(line)), ignored))) name = line;
    add(name == "-" ? "./-" : name);
  }
}

// Such a file gets no output, or IMG_1.CR2 would collide with the IMG_1.JPG beside it. But phones also export JPEG
// under a HEIC's name, so the content has the last word.
std::optional<std::string> SourceList::refusal_of(const std::string& path) const try {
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
void SourceList::walk(const fs::path& root, const fs::path& below) {
  const fs::path folder = below.empty() ? root : root / below;
  std::vector<std::pair<std::string, bool>> entries;
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(call_.resolve(folder), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name.starts_with('.')) continue;
    if (!entry->is_directory(ignored)) {
      if (has_picture_extension(name) && !entry->is_other(ignored)) entries.emplace_back(std::move(name), false);
    } else if (recursive_ && !entry->is_symlink(ignored) && !fs::equivalent(entry->path(), output_folder_, ignored)) {
      entries.emplace_back(std::move(name), true);
    }
  }
  if (error) unreadable.push_back({folder, fmt::format("{}: cannot list: {}", folder.string(), error.message())});
  std::ranges::sort(entries);
  for (const auto& [name, is_subfolder] : entries) {
    if (is_subfolder) {
      walk(root, below / name);
    } else if (const std::optional<std::string> refusal = refusal_of(folder / name)) {
      unreadable.push_back({folder / name, *refusal});
    } else {
      sources.push_back({folder / name, below, true});
    }
  }
}

}  // namespace gpuc::imgproc
