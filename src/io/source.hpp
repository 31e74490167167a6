#pragma once

#include <optional>

#include "io/invocation.hpp"
#include "io/item.hpp"

namespace gpuc {

/// Gives the inputs of a job one by one: each listed item, and after an archive its members, which are read one at a
/// time. The Invocation must outlive this. For one thread at a time, except for open().
class Source {
 public:
  struct Options {
    bool keeps_others = false;  ///< Members that are not pictures come too.
    std::stop_token stop = {};  ///< Ends a wait for a pipe.
  };

  /// `piped` is stdin, if the caller has already opened it to look at its start.
  Source(const Invocation& call, std::vector<Item> listed, std::optional<Input> piped, Options options);

  /// Nothing after the last. Damage in an archive is an Unreadable item, which has no `member` if the rest is lost.
  std::optional<Item> next();

  /// The place in the list of the latest item, or of its archive.
  std::size_t position() const { return next_ - 1; }
  bool is_done() const { return next_ == listed_.size() && !archive_; }
  /// Whether next() could ever wait for another process.
  bool may_wait() const { return may_wait_; }

  /// Opens a picture that next() gave, and takes its content. Any thread may call it.
  Input open(Item& item);

 private:
  std::optional<Item> next_member();
  Item item_for(ArchiveMember member);
  Input open_path(const std::string& path);

  const Invocation& call_;
  std::vector<Item> listed_;
  std::optional<Input> piped_;
  Options options_;
  bool may_wait_ = false;
  std::size_t next_ = 0;
  std::optional<std::string> archive_;  ///< The path of the one whose members are next.
  std::optional<ArchiveReader> reader_;
};

}  // namespace gpuc
