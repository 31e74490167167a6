#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/descriptor.hpp"

namespace gpuc {

/// A file or a stream that a result is written to. It owns its Descriptor, and is for one thread at a time, except for
/// write_at().
///
/// A regular file is written atomically: the bytes go to a temporary file, the draft, which commit() renames into
/// place. Without commit(), the draft is removed and any old file stays. Replacing a file keeps its permissions and
/// follows symbolic links. Pipes and devices are written directly.
class Output {
 public:
  /// Writes straight to an open stream. `name` is what messages call it.
  Output(Descriptor descriptor, std::string name, std::stop_token stop = {});
  /// `stop` cancels any wait for a pipe. A new file gets `mode`, if that is given, regardless of the process's umask.
  static Output create(const std::filesystem::path& path, std::string name, const std::stop_token& stop = {},
                       std::optional<mode_t> mode = {});

  Output(Output&& other) noexcept;
  Output& operator=(Output&&) = delete;
  ~Output();

  const std::string& name() const { return name_; }
  bool is_terminal() const;

  void write(ByteView bytes) { write_all(descriptor_.get(), bytes, name_, stop_); }
  void write(std::string_view text) { write(bytes_of(text)); }
  /// Whether it writes to a draft. Only then may seek(), write_at(), start_over() and resize() be called.
  bool can_seek() const { return !target_.empty(); }
  void seek(std::size_t offset);
  /// Writes at an offset, and leaves the position alone. Several threads may call it at once.
  void write_at(std::size_t offset, ByteView bytes) const;
  /// Empties the draft.
  void start_over();
  /// Whether the draft is on tmpfs, with room for `size` bytes. The kernel lets only one thread at a time write to a
  /// file, so such a file is faster to fill through a mapping.
  bool is_in_memory_with_room(std::size_t size) const;
  /// Sets the draft's length.
  void resize(std::size_t size) const;
  /// The draft's descriptor, for a library that writes the file itself.
  const Descriptor& draft() const { return descriptor_; }
  /// The path that commit() gives the draft. Empty if there is no draft.
  const std::filesystem::path& target() const { return target_; }

  /// Makes commit() call fsync before and after the rename. For a file that replaces the only copy of something.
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
