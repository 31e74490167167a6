#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/descriptor.hpp"

namespace gpuc {

/// Somewhere to write a result. A regular file appears whole at commit(), or not at all; overwriting keeps its
/// permissions and follows symbolic links. Pipes and devices are written in place.
class Output {
 public:
  /// Writes straight to an open stream. `name` is what messages call it.
  Output(Descriptor descriptor, std::string name, std::stop_token stop = {});
  /// A stop ends any wait for a pipe. A new file gets `mode`, if there is one, whatever our umask.
  static Output create(const std::filesystem::path& path, std::string name, const std::stop_token& stop = {},
                       std::optional<mode_t> mode = {});

  Output(Output&& other) noexcept;
  Output& operator=(Output&&) = delete;
  ~Output();

  const std::string& name() const { return name_; }
  bool is_terminal() const;

  void write(ByteView bytes) { write_all(descriptor_.get(), bytes, name_, stop_); }
  void write(std::string_view text) { write(bytes_of(text)); }
  /// Moves to where the next write goes. Only a file that appears at commit() can.
  bool can_seek() const { return !target_.empty(); }
  void seek(std::size_t offset);
  /// Writes to such a file without moving. Several threads may do so at once.
  void write_at(std::size_t offset, ByteView bytes) const;
  /// Discards what such a file has so far.
  void start_over();
  /// Whether such a file is in memory (tmpfs), with room for `size` bytes. The kernel lets only one thread at a time
  /// write to a file, so this kind is faster to fill through a mapping.
  bool is_in_memory_with_room(std::size_t size) const;
  /// Sets its length.
  void resize(std::size_t size) const;
  /// Its descriptor, for a library that is to write it.
  const Descriptor& draft() const { return descriptor_; }
  /// Where it will appear.
  const std::filesystem::path& target() const { return target_; }

  /// For a file that replaces the only copy of something: commit() then waits for the disk, before and after the
  /// rename.
  void make_durable() { is_durable_ = true; }

  void commit();

 private:
  void open_draft(const std::filesystem::path& target);

  Descriptor descriptor_;
  std::string name_;
  std::stop_token stop_;
  bool is_durable_ = false;
  std::filesystem::path target_;  ///< Empty when writing in place.
  std::filesystem::path draft_;   ///< Empty while the draft has no name.
};

}  // namespace gpuc
