#pragma once

#include <optional>
#include <string>

#include "io/archive.hpp"

namespace gpuc {

/// One input: a file, or a member of an archive.
struct Item {
  enum class Kind {
    Picture,
    Archive,     ///< Its members come next.
    Other,       ///< A member that is not a picture.
    Unreadable,  ///< See `problem`.
  };

  /// What messages call it: a file's path as it was typed, or the archive's path, a slash and the member's name.
  std::string name;
  /// The value of {dir} in an output name. For a file that was found in a folder or an archive, it is the subfolder
  /// within that. For a file that was named, it is the file's own folder, made relative.
  std::string folder = {};
  bool from_folder = false;  ///< Or from an archive.
  Kind kind = Kind::Picture;
  std::string problem = {};
  std::string archive = {};  ///< The path of the archive that it is, or is in.
  std::shared_ptr<const ArchiveMember> member = {};
  Bytes content = {};  ///< A member's.
};

/// The path made relative, with "." and ".." resolved, so that it cannot lead out of a folder.
std::string safe_relative_path(std::string_view path);

/// A path's last component, in two parts that point into the path. The extension has no dot, and may be empty.
struct FileName {
  explicit FileName(std::string_view path);

  std::string_view stem;
  std::string_view extension;
};

/// Whether a file of this name in a folder or an archive is taken for a picture, though perhaps of a kind that is not
/// read. A hidden one is not.
bool names_picture(std::string_view path);
/// The same for a member of an archive, where .npy holds labels, boxes or embeddings. A hidden picture counts, since it
/// would otherwise be copied to another archive with all its metadata. macOS's "._" files hold no picture.
bool names_picture_member(std::string_view path);

}  // namespace gpuc
