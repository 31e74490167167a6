#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "commands/invocation.hpp"

namespace gpuc::imgproc {

struct Source {
  std::string path;
  /// What {dir} stands for: the way down from the folder that was named, or a named file's own folder made relative.
  std::filesystem::path folder;
  bool from_folder = false;
};

/// A folder that cannot be listed, or a picture of a kind that we do not read.
struct Unreadable {
  std::string path;
  std::string message;
};

/// Gathers input files, in an order that is the same on every machine.
class SourceList {
 public:
  /// The walk never enters `output_folder`, so that a second run sees the same files as the first.
  SourceList(const Invocation& call, bool recursive, std::filesystem::path output_folder)
      : call_(call), recursive_(recursive), output_folder_(std::move(output_folder)) {}

  /// A file, whatever its name; or a folder's pictures, known by extension, hidden ones left out.
  void add(const std::string& path);

  /// Each line of a file, or each string between NULs.
  void add_listed(const std::string& list, bool null_separated);

  std::vector<Source> sources;
  std::vector<Unreadable> unreadable;

 private:
  std::optional<std::string> refusal_of(const std::string& path) const;
  void walk(const std::filesystem::path& root, const std::filesystem::path& below);

  const Invocation& call_;
  bool recursive_;
  std::filesystem::path output_folder_;
};

bool is_folder(const Invocation& call, const std::string& path);

}  // namespace gpuc::imgproc
