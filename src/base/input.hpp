#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>

#include "base/bytes.hpp"
#include "base/descriptor.hpp"
#include "base/host_memory.hpp"
#include "base/temporary.hpp"

namespace gpuc {

/// A range of a file, or bytes in memory, to be read at any offset. It owns the descriptor or the memory. Thread-safe.
class RandomAccess {
 public:
  RandomAccess(Descriptor file, std::size_t first, std::size_t size, std::string name)
      : file_(std::move(file)), first_(first), size_(size), name_(std::move(name)) {}
  explicit RandomAccess(HostBuffer bytes) : size_(bytes.bytes().size()), held_(std::move(bytes)) {}

  std::size_t size() const { return size_; }

  /// Fills `into`, or throws that the file is cut short.
  void read(std::size_t offset, MutableBytes into) const;

 private:
  Descriptor file_;
  std::size_t first_ = 0;
  std::size_t size_;
  std::string name_;
  HostBuffer held_;
};

/// A file, a pipe or bytes in memory, read once from the start, with look-ahead. Its errors begin with its name.
/// It owns its Descriptor, and is for one thread at a time. No call waits for more bytes than it was asked for.
class Input {
 public:
  /// `name` is what messages call it.
  Input(Descriptor descriptor, std::string name);
  static Input open(const std::filesystem::path& path, std::string name);
  static Input of_bytes(Bytes bytes, std::string name);

  const std::string& name() const { return name_; }
  /// Absolute. Only a regular file that was opened by name has one.
  std::optional<std::filesystem::path> path() const;

  /// Whether a read could wait for another process.
  bool may_wait() const { return may_wait_; }

  /// Makes a read that is waiting on a pipe give up, as cancelled, soon after `stop` is requested.
  void stop_on(std::stop_token stop) { stop_ = std::move(stop); }

  /// Where a reader may unpack what is too large for memory.
  const std::filesystem::path& temporary_folder() const { return temporary_folder_; }
  void set_temporary_folder(std::filesystem::path folder) { temporary_folder_ = std::move(folder); }

  /// Makes it copy in place of mapping. A mapped file that shrinks raises SIGBUS, which a server must not risk.
  void never_map() { may_map_ = false; }

  /// The next `count` bytes, without consuming them; fewer only at the end. Valid until the next call.
  ByteView peek(std::size_t count);
  /// Reads the rest of a regular file into the look-ahead at once, unless that is more than `most` bytes.
  void buffer_ahead(std::size_t most);
  bool at_end() { return peek(1).empty(); }

  /// These consume exactly as many bytes as asked, or throw that the file is cut short.
  void read(MutableBytes into);
  Bytes read(std::size_t count);

  /// Reads at least one byte, unless the input has ended, and returns how many.
  std::size_t read_available(MutableBytes into);

  Bytes read_rest();

  /// As read(), but a large part of a regular file is mapped rather than copied.
  HostBuffer take(std::size_t count);
  HostBuffer take_rest();
  /// As take_rest(), but it maps smaller files too. For a caller that will touch few of the bytes.
  HostBuffer map_rest();

  /// Consumes the next `count` bytes, or all the rest, for reading later in any order. Those of a regular file stay on
  /// the disk, and any others are read into memory. The result may outlive this.
  RandomAccess take_random_access(std::optional<std::size_t> count = {});

  /// Throws that the file is cut short if it is known to hold fewer than `count` more bytes. Call it before making room
  /// for a size that a header claims.
  void expect(std::size_t count) const;

 private:
  std::size_t buffered() const { return buffer_.size() - consumed_; }
  std::optional<std::size_t> remaining() const;
  std::size_t fetch(MutableBytes into);
  void drop_consumed();
  std::size_t file_offset() const;
  void seek_to(std::size_t offset);

  Descriptor descriptor_;
  std::string name_;
  std::optional<std::filesystem::path> path_;
  std::stop_token stop_;
  std::filesystem::path temporary_folder_ = default_temporary_folder;
  bool may_map_ = true;
  std::size_t worth_mapping_ = 4 << 20;
  bool may_wait_ = true;
  Bytes buffer_;
  std::size_t consumed_ = 0;
};

std::string read_text_file(const std::filesystem::path& path, std::string name);

}  // namespace gpuc
