#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/invocation.hpp"
#include "io/item.hpp"

namespace gpuc {

/// Gathers input files, in an order that is the same on every machine.
class InputList {
 public:
  /// The walk never enters `output_folders`, so that a second run sees the same files as the first.
  InputList(const Invocation& call, bool recursive, std::vector<std::filesystem::path> output_folders)
      : call_(call), recursive_(recursive), output_folders_(std::move(output_folders)) {}

  /// An archive, known by its name, or "-" for one on stdin; any other file, whatever its name; or a folder's pictures,
  /// known by extension, hidden ones left out.
  void add(const std::string& path);

  /// Each line of a file, or each string between NULs.
  void add_listed(const std::string& list, bool null_separated);

  /// Throws if nothing was found in these.
  void require_some(const std::vector<std::string>& paths) const;

  std::vector<Item> items;       ///< Pictures and archives.
  std::vector<Item> unreadable;  ///< Folders that cannot be listed, and pictures of a kind that we do not read.

 private:
  std::optional<std::string> refusal_of(const std::string& path) const;
  void walk(const std::filesystem::path& root, const std::filesystem::path& below);

  const Invocation& call_;
  bool recursive_;
  std::vector<std::filesystem::path> output_folders_;
};

/// By its name.
bool is_archive(const Invocation& call, const std::string& path);
bool is_folder(const Invocation& call, const std::string& path);
/// Or stdin.
bool is_pipe(const Invocation& call, const std::string& path);

/// Holds a pipe's content as that of an archive's member is, so that it can be opened more than once.
Item hold_content(Input pipe, const std::string& path);
Input open_item(const Item& item, const Invocation& call);

}  // namespace gpuc
