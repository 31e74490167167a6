#include "commands/calc/open_files.hpp"

#include <sys/stat.h>

#include "base/text.hpp"
#include "io/sidecars.hpp"

namespace gpuc::calc {
namespace {

// It changes whenever the file or one of its sidecars does. Empty unless it is a regular file.
std::vector<std::int64_t> version_of(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files = sidecars_of(path);
  files.push_back(path);
  // The formats that GDAL alone reads keep their coordinate system or their header beside them.
  for (const char* extension : {"prj", "hdr"}) {
    std::error_code ignored;
    const std::filesystem::path other = std::filesystem::path(path).replace_extension(extension);
    if (std::filesystem::is_regular_file(other, ignored)) files.push_back(other);
  }
  std::vector<std::int64_t> version;
  for (const std::filesystem::path& file : files) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    version.insert(version.end(), {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec});
  }
  return version;
}

}  // namespace

ArrayInput OpenFiles::open(const std::string& path, const ArrayFileOptions& options) {
  constexpr std::size_t most = 32;
  // A VRT's sources may change while it does not.
  const bool may_keep = path != "-" && !buffer_name(path) && extension_of(path) != "vrt";
  const std::vector<std::int64_t> version =
      may_keep ? version_of(job_.call.resolve(path)) : std::vector<std::int64_t>();
  if (version.empty()) return open_array(path, job_, options);

  std::erase_if(entries_, [&](const Entry& entry) { return entry.input.path == path && entry.version != version; });
  const auto known = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.input.path == path && entry.options == options; });
  if (known == entries_.end()) {
    entries_.push_front({options, version, open_array(path, job_, options)});
  } else {
    entries_.splice(entries_.begin(), entries_, known);
  }
  if (entries_.size() > most) entries_.pop_back();
  return entries_.front().input;
}

}  // namespace gpuc::calc
