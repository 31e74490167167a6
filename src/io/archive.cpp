#include "io/archive.hpp"

#include <algorithm>
#include <clocale>

#include <archive.h>
#include <archive_entry.h>

#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "base/late_function.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

#define ARCHIVE(name) GPUC_LATE(libarchive, archive_##name)

namespace gpuc {
namespace {

constexpr LateLibrary libarchive{"libarchive.so.13",
                                 "archives need libarchive; install the package libarchive13, or libarchive"};

// libarchive converts names to the thread's locale, and drops those that it cannot.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

ArchiveMember member_of(archive_entry* entry) {
  using enum ArchiveMember::Type;
  const char* name = ARCHIVE(entry_pathname)(entry);
  if (!name) fail("damaged archive: a member's name cannot be read");
  ArchiveMember member{
      .name = name, .modified = ARCHIVE(entry_mtime)(entry), .permissions = ARCHIVE(entry_perm)(entry)};
  const auto type = ARCHIVE(entry_filetype)(entry);
  member.type = type == AE_IFREG ? File : type == AE_IFDIR ? Folder : Special;
  if (const char* target = ARCHIVE(entry_hardlink)(entry)) {
    member.type = HardLink;
    member.link = target;
  } else if (const char* path = ARCHIVE(entry_symlink)(entry)) {
    member.type = SymbolicLink;
    member.link = path;
  }
  return member;
}

std::string error_in(archive* handle) {
  const char* message = ARCHIVE(error_string)(handle);
  return std::string(trim(message ? message : "it is cut short"));
}

}  // namespace

std::optional<std::string> archive_stem(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::string lower = lower_case(name);
  for (const std::string_view ending :
       {".tar", ".zip", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst", ".tzst"}) {
    if (lower.ends_with(ending)) return std::string(name.substr(0, name.size() - ending.size()));
  }
  return std::nullopt;
}

bool looks_like_archive(Input& input) {
  constexpr std::size_t magic_at = 257;
  for (const std::string_view magic : {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ", "BZh", "PK\x03\x04"}) {
    if (starts_with(input.peek(magic.size()), magic)) return true;
  }
  const ByteView header = input.peek(magic_at + 5);
  return header.size() > magic_at && starts_with(header.subspan(magic_at), "ustar");
}

ArchiveReader::ArchiveReader(Input input) : input_(std::move(input)), handle_(ARCHIVE(read_new)(), ARCHIVE(read_free)) {
  constexpr std::size_t block_size = 256 * kibibyte;
  if (!handle_) throw std::bad_alloc();
  for (const auto support :
       {ARCHIVE(read_support_format_tar), ARCHIVE(read_support_format_zip), ARCHIVE(read_support_filter_bzip2),
        ARCHIVE(read_support_filter_xz), ARCHIVE(read_support_filter_zstd)})
    support(handle_.get());
  if (starts_with(input_.peek(gzip_magic.size()), gzip_magic)) gzip_.emplace(input_);
  const auto read_block = [](archive* /*handle*/, auto* context, auto* block) -> la_ssize_t {
    ArchiveReader& self = *static_cast<ArchiveReader*>(context);
    try {
      self.block_.resize(block_size);
      *block = self.block_.data();
      return narrow<la_ssize_t>(self.gzip_ ? self.gzip_->read(self.block_) : self.input_.read_available(self.block_));
    } catch (...) {
      self.input_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  // Given a file, libarchive can seek: to a zip's directory, and past members that are not wanted.
  const std::optional<std::filesystem::path> path = gzip_ ? std::nullopt : input_.path();
  const int status = path ? ARCHIVE(read_open_filename)(handle_.get(), path->c_str(), block_size)
                          : ARCHIVE(read_open)(handle_.get(), this, nullptr, read_block, nullptr);
  if (status != ARCHIVE_OK) fail_to_read("not a tar or zip archive, or a damaged one");
}

std::optional<ArchiveMember> ArchiveReader::next() {
  const Utf8Locale locale;
  archive_entry* entry = nullptr;
  const int status = ARCHIVE(read_next_header)(handle_.get(), &entry);
  if (status == ARCHIVE_EOF) {
    while (gzip_ && gzip_->read(block_) > 0) continue;  // Its checksum comes last.
    return std::nullopt;
  }
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_to_read("damaged archive");
  declared_size_.reset();
  if (ARCHIVE(entry_size_is_set)(entry) != 0) declared_size_ = static_cast<std::size_t>(ARCHIVE(entry_size)(entry));
  return member_of(entry);
}

// The buffer grows with what arrives, so a false size costs no memory.
Bytes ArchiveReader::content() {
  const auto require_room = [](std::size_t size) {
    if (size > max_archive_member_bytes)
      fail("it takes {}, and the limit on a member is {}", format_size(size), format_size(max_archive_member_bytes));
    require_host_memory(size, "it");
  };
  require_room(declared_size_.value_or(0));
  Bytes content(std::min(declared_size_.value_or(64 * kibibyte), 16 * mebibyte) + 1);
  for (std::size_t filled = 0;;) {
    filled += read(MutableBytes(content).subspan(filled));
    if (filled < content.size()) {
      content.resize(filled);
      return content;
    }
    require_room(filled);
    const std::size_t expected = declared_size_.value_or(0) >= filled ? *declared_size_ : max_archive_member_bytes;
    content.resize(std::min(2 * filled, expected) + 1);
  }
}

std::size_t ArchiveReader::read(MutableBytes into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const la_ssize_t got = ARCHIVE(read_data)(handle_.get(), &into[filled], into.size() - filled);
    if (got < 0) fail_to_read("cannot be unpacked");
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  return filled;
}

void ArchiveReader::fail_to_read(std::string_view what) {
  if (input_failure_) std::rethrow_exception(input_failure_);
  fail("{}: {}", what, error_in(handle_.get()));
}

ArchiveWriter::ArchiveWriter(Output& output, Format format)
    : output_(output), handle_(ARCHIVE(write_new)(), ARCHIVE(write_free)) {
  if (!handle_) throw std::bad_alloc();
  const auto write = [](archive* /*handle*/, auto* context, const auto* bytes, std::size_t size) -> la_ssize_t {
    ArchiveWriter& self = *static_cast<ArchiveWriter*>(context);
    try {
      if (self.is_abandoned_) return narrow<la_ssize_t>(size);
      const ByteView piece(static_cast<const std::uint8_t*>(bytes), size);
      if (self.pending_.size() + size >= mebibyte) self.flush();
      size >= mebibyte ? self.output_.write(piece) : gpuc::append(self.pending_, piece);
      return narrow<la_ssize_t>(size);
    } catch (...) {
      self.output_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (format == Format::Zip) {
    check(ARCHIVE(write_set_format_zip)(handle_.get()) == ARCHIVE_OK);
    check(ARCHIVE(write_set_options)(handle_.get(), "compression=store") == ARCHIVE_OK);
  } else {
    check(ARCHIVE(write_set_format_gnutar)(handle_.get()) == ARCHIVE_OK);
  }
  check(ARCHIVE(write_set_bytes_per_block)(handle_.get(), 0) == ARCHIVE_OK);
  check(ARCHIVE(write_open)(handle_.get(), this, nullptr, write, nullptr) == ARCHIVE_OK);
}

// Freeing the handle would write the end marker, and so make an unfinished archive look whole.
ArchiveWriter::~ArchiveWriter() { is_abandoned_ = true; }

void ArchiveWriter::add(const ArchiveMember& member, ByteView content) {
  begin(member, content.size());
  append(content);
}

void ArchiveWriter::begin(const ArchiveMember& member, std::size_t size) {
  using enum ArchiveMember::Type;
  const Utf8Locale locale;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(ARCHIVE(entry_new)(), ARCHIVE(entry_free));
  if (!entry) throw std::bad_alloc();
  ARCHIVE(entry_copy_pathname)(entry.get(), member.name.c_str());
  ARCHIVE(entry_set_filetype)(entry.get(), member.type == Folder         ? AE_IFDIR
                                           : member.type == SymbolicLink ? AE_IFLNK
                                                                         : AE_IFREG);
  if (member.type == SymbolicLink) ARCHIVE(entry_copy_symlink)(entry.get(), member.link.c_str());
  if (member.type == HardLink) ARCHIVE(entry_copy_hardlink)(entry.get(), member.link.c_str());
  ARCHIVE(entry_set_perm)(entry.get(), member.permissions);
  ARCHIVE(entry_set_mtime)(entry.get(), std::clamp<std::int64_t>(member.modified, 0, UINT32_MAX), 0);
  ARCHIVE(entry_set_size)(entry.get(), narrow<la_int64_t>(size));
  check(ARCHIVE(write_header)(handle_.get(), entry.get()) >= ARCHIVE_WARN);
}

void ArchiveWriter::append(ByteView part) {
  // One call takes less than 2 GiB.
  for (std::size_t size = 0; !part.empty(); part = part.subspan(size)) {
    size = std::min(part.size(), gibibyte);
    check(ARCHIVE(write_data)(handle_.get(), part.data(), size) == narrow<la_ssize_t>(size));
  }
}

void ArchiveWriter::finish() {
  check(ARCHIVE(write_close)(handle_.get()) == ARCHIVE_OK);
  flush();
}

void ArchiveWriter::check(bool ok) {
  if (output_failure_) std::rethrow_exception(output_failure_);
  if (!ok) fail("{}: cannot write: {}", output_.name(), error_in(handle_.get()));
}

void ArchiveWriter::flush() {
  output_.write(pending_);
  pending_.clear();
}

}  // namespace gpuc
