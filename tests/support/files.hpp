#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Temporary folders, and the paths of the checkout and of the public test files.

namespace gpuc::test {

/// A new folder, removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path path(const std::string& name) const { return root_ / name; }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }

  /// Makes folders as needed.
  void write(const std::string& name, std::string_view contents) const;
  /// As an editor saves: a new file is renamed over the old one.
  void write_by_rename(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const;

  /// Every file at any depth under `folder`, hidden ones too, relative to it and sorted.
  std::vector<std::string> files(const std::string& folder = ".") const;

 private:
  std::filesystem::path root_;
};

std::string read_file(const std::filesystem::path& path);

/// The checkout, or GPUC_SOURCE_DIR when the tests run on another machine.
std::filesystem::path source_folder();

/// Public test files, from GPUC_CORPUS. Without them, the test is marked as skipped and should return.
std::optional<std::filesystem::path> corpus_or_skip();

/// Lasts for the whole run, so that each shader is compiled once.
std::filesystem::path shared_cache_folder();

}  // namespace gpuc::test
