#include "commands/calc/open_rasters.hpp"

#include <sys/stat.h>

#include "commands/array_input.hpp"

namespace gpuc::calc {

RasterPointer OpenRasters::open(const Source& source) {
  constexpr std::size_t most = 32;
  struct stat status{};
  if (source.path == "-" || buffer_name(source.path) || stat(job_.call.resolve(source.path).c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode))
    return open_array(source.path, job_, source.band);

  const std::array<std::int64_t, 4> version{static_cast<std::int64_t>(status.st_ino), status.st_size,
                                            status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  std::erase_if(entries_, [&](const Entry& entry) { return entry.path == source.path && entry.version != version; });
  const auto known = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.path == source.path && entry.band == source.band; });
  if (known == entries_.end()) {
    entries_.push_front({source.path, source.band, version, open_array(source.path, job_, source.band)});
  } else {
    entries_.splice(entries_.begin(), entries_, known);
  }
  if (entries_.size() > most) entries_.pop_back();
  return entries_.front().raster;
}

}  // namespace gpuc::calc
