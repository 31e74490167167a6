#include "shader/disk_cache.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/input.hpp"
#include "base/output.hpp"

// An entry is a checksum, then the payload. The checksum covers the key too, so a file under the wrong name misses.

namespace gpuc {
namespace {

Digest checksum(Digest key, ByteView payload) { return key.add(payload); }

}  // namespace

std::optional<Bytes> DiskCache::load(const Digest& key) const {
  const std::filesystem::path path = folder_ / key.hex();
  std::error_code ignored;
  if (folder_.empty() || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    Input file = Input::open(path, path);
    const Bytes stored = file.read(sizeof(Digest));
    Bytes payload = file.read_rest();
    const Digest expected = checksum(key, payload);
    if (!std::ranges::equal(stored, bytes_of_value(expected))) return std::nullopt;
    return payload;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool DiskCache::store(const Digest& key, ByteView payload) const {
  if (folder_.empty()) return false;
  const std::filesystem::path path = folder_ / key.hex();
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  // Whatever has the name is damaged or stale, and might be a link or a pipe that Output would write through.
  std::filesystem::remove(path, ignored);
  try {
    Output file = Output::create(path, path);
    const Digest sum = checksum(key, payload);
    file.write(bytes_of_value(sum));
    file.write(payload);
    file.commit();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace gpuc
