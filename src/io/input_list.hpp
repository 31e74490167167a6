#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/invocation.hpp"
#include "io/item.hpp"

namespace gpuc {

/// Turns the paths on a command line into Items, in an order that is the same on every machine.
/// The Invocation must outlive this. For one thread at a time.
class InputList {
 public:
  /// The walk never enters `output_folders`, so that a second run sees the same files as the first.
  InputList(const Invocation& call, bool recursive, std::vector<std::filesystem::path> output_folders)
      : call_(call), recursive_(recursive), output_folders_(std::move(output_folders)) {}

  /// A path with an archive's extension, or "-", is added as an archive, and any other file as a picture.
  /// A folder adds the files in it that have a picture's extension and are not hidden.
  void add(const std::string& path);

  /// Adds the paths that the file `list` holds, one to a line or separated by NULs.
  void add_listed(const std::string& list, bool null_separated);

  /// Throws if the list is empty. `paths` are for the message.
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

/// The entries of a list of files that are not blank, with any blanks around them. `list` is its name, for messages.
std::vector<std::string> parse_file_list(std::string text, const std::string& list, bool null_separated);

/// Whether the path has an archive's extension, and is not a folder.
bool is_archive(const Invocation& call, const std::string& path);
bool is_folder(const Invocation& call, const std::string& path);
/// Whether the path is a named pipe, or "-".
bool is_pipe(const Invocation& call, const std::string& path);

/// Reads a pipe into an Item, as though it were an archive's member, so that it can be opened more than once.
Item hold_content(Input pipe, const std::string& path);
Input open_item(const Item& item, const Invocation& call);

}  // namespace gpuc
