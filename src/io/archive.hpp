#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "base/input.hpp"
#include "base/output.hpp"
#include "io/gzip_reader.hpp"

// tar and zip, through libarchive, which is loaded on first use. An object serves one thread at a time.

struct archive;

namespace gpuc {

struct ArchiveMember {
  enum class Type { File, Folder, SymbolicLink, HardLink, Special };

  std::string name;  ///< As stored. It may be absolute or hold "..", so see safe_relative_path().
  Type type = Type::File;
  std::string link = {};
  std::int64_t modified = 0;  ///< In seconds since 1970.
  unsigned permissions = 0644;
};

/// The name without its folder or its ending, such as .tar.gz. Nothing unless it has an archive's ending.
std::optional<std::string> archive_stem(std::string_view path);

/// Whether it starts as tar or zip does, or as something compressed. It consumes nothing.
bool looks_like_archive(Input& input);

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

/// Reads tar, compressed tar or zip, a member at a time. It owns its input. Errors do not name the archive.
class ArchiveReader {
 public:
  explicit ArchiveReader(Input input);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader() = default;

  /// Nothing after the last. If it throws, the rest cannot be read.
  std::optional<ArchiveMember> next();

  /// The whole content of the member that next() gave. If it throws, later members may still be readable.
  Bytes content();
  /// Reads the next part of that content, and returns its size. That is less than `into` only at the member's end.
  std::size_t read(MutableBytes into);

 private:
  [[noreturn]] void fail_to_read(std::string_view what);

  Input input_;
  std::optional<GzipReader> gzip_;
  Bytes block_;
  std::exception_ptr input_failure_;  ///< It must not unwind through libarchive.
  std::optional<std::size_t> declared_size_;
  ArchiveHandle handle_;
};

/// Writes GNU tar, or zip with no compression. The same members give the same bytes.
class ArchiveWriter {
 public:
  enum class Format { Tar, Zip };

  /// The output must outlive this.
  explicit ArchiveWriter(Output& output, Format format = Format::Tar);
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;
  ~ArchiveWriter();

  void add(const ArchiveMember& member, ByteView content);
  /// In place of add(), for content that comes in parts. They must add up to `size` bytes.
  void begin(const ArchiveMember& member, std::size_t size);
  void append(ByteView part);
  /// Without this, the archive has no end marker.
  void finish();

 private:
  void check(bool ok);
  void flush();

  Output& output_;
  Bytes pending_;
  std::exception_ptr output_failure_;
  bool is_abandoned_ = false;
  ArchiveHandle handle_;
};

}  // namespace gpuc
