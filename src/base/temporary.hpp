#pragma once

#include <filesystem>

#include "base/descriptor.hpp"

// Scratch space for what may be too large for memory.

namespace gpuc {

/// Not /tmp, which is often in memory.
inline constexpr auto default_temporary_folder = "/var/tmp";

/// An empty file that has no name, and so is gone once it is closed.
Descriptor temporary_file(const std::filesystem::path& folder);

/// A new folder in `parent`, for a library that needs files with names. The destructor removes it and its contents.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gpuc
