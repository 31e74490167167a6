#pragma once

#include <filesystem>
#include <optional>

#include "base/bytes.hpp"
#include "base/hash.hpp"

namespace gpuc {

/// A folder of checksummed blobs, keyed by content. It is only ever a shortcut: a missing, read-only or damaged cache
/// makes load() miss and store() do nothing. Any number of threads and processes may share it.
class DiskCache {
 public:
  /// With an empty path, nothing is kept.
  explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<Bytes> load(const Digest& key) const;

  /// Returns whether the entry was kept.
  bool store(const Digest& key, ByteView payload) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace gpuc
