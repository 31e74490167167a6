#pragma once

#include <filesystem>

#include "base/descriptor.hpp"

// Scratch space in TMPDIR, for what may be too large for memory.

namespace gpuc {

/// An empty file that has no name, and so is gone once it is closed.
Descriptor temporary_file();

/// For a library that needs names. It is removed, with its contents, when this is destroyed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gpuc
