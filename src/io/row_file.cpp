#include "io/row_file.hpp"

#include <future>

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

constexpr std::size_t huge_page = 2 * mebibyte;
constexpr int advise_collapse = 25;  // MADV_COLLAPSE, from Linux 6.1.

// Pages are claimed ahead of the rows, so there must be room to spare.
bool is_on_roomy_tmpfs(const Output& output) {
  struct statfs system{};
  return fstatfs(output.draft().get(), &system) == 0 && system.f_type == TMPFS_MAGIC &&
         system.f_bavail > gibibyte / static_cast<std::size_t>(system.f_bsize);
}

}  // namespace

// Whole huge pages of the file. Adding small pages to one file is seven times as slow, as threads contend for its
// index.
class RowFile::Slot::Mapping {
 public:
  // Another thread claims its pages meanwhile.
  Mapping(int file, std::size_t start, std::size_t size) : start_(start) {
    auto* room = mmap(nullptr, size + huge_page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) return;
    reserved_ = {static_cast<std::uint8_t*>(room), size + huge_page};
    bytes_ = reserved_.subspan(huge_page - reinterpret_cast<std::uintptr_t>(room) % huge_page, size);
    if (mmap(bytes_.data(), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, narrow<off_t>(start)) !=
        MAP_FAILED)
      has_pages_ = std::async([this] { return claim_pages(); });
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (has_pages_.valid()) has_pages_.wait();
    if (!reserved_.empty()) munmap(reserved_.data(), reserved_.size());
  }

  // False if it cannot be used. Touching a page that a full file system cannot give would be a signal.
  bool write(std::size_t offset, ByteView row) const {
    if (!has_pages_.valid() || !std::shared_future(has_pages_).get()) return false;
    std::ranges::copy(row, &bytes_[offset - start_]);
    return true;
  }

 private:
  // Only a huge page's worth that is not wholly empty can be collapsed.
  bool claim_pages() const {
    for (std::size_t at = 0; at < bytes_.size(); at += huge_page) madvise(&bytes_[at], 1, MADV_POPULATE_WRITE);
    madvise(bytes_.data(), bytes_.size(), advise_collapse);
    return madvise(bytes_.data(), bytes_.size(), MADV_POPULATE_WRITE) == 0;
  }

  std::size_t start_;
  MutableBytes reserved_;
  MutableBytes bytes_;
  std::shared_future<bool> has_pages_;
};

RowFile::RowFile(const Output& output, std::size_t start, std::size_t row_bytes)
    : output_(output),
      start_(start),
      row_bytes_(row_bytes),
      rows_per_mapping_(ceil_div(16 * mebibyte, row_bytes)),
      is_in_memory_(is_on_roomy_tmpfs(output)) {}

void RowFile::Slot::write(ByteView row) {
  const std::shared_ptr<const Mapping> mapping = std::move(mapping_);
  if (!mapping || !mapping->write(offset_, row)) output_->write_at(offset_, row);
}

RowFile::Slot RowFile::add_row() {
  constexpr std::size_t most_ahead = 4;
  if (is_in_memory_ && rows_ % rows_per_mapping_ == 0) {
    if (!mappings_.empty()) mappings_.pop_front();
    const std::size_t current = rows_ / rows_per_mapping_;
    while (mappings_.size() <= std::min(current, most_ahead)) mappings_.push_back(map(current + mappings_.size()));
  }
  Slot slot;
  slot.output_ = &output_;
  slot.offset_ = start_ + rows_++ * row_bytes_;
  if (is_in_memory_) slot.mapping_ = mappings_.front();
  return slot;
}

void RowFile::finish() {
  mappings_.clear();
  if (ftruncate(output_.draft().get(), narrow<off_t>(start_ + rows_ * row_bytes_)) != 0)
    fail_errno(output_.name(), "write");
}

std::shared_ptr<const RowFile::Slot::Mapping> RowFile::map(std::size_t number) const {
  const int file = output_.draft().get();
  const std::size_t size = rows_per_mapping_ * row_bytes_;
  const std::size_t begin = round_down(start_ + number * size, huge_page);
  const std::size_t end = round_up(start_ + (number + 1) * size, huge_page);
  return ftruncate(file, narrow<off_t>(end)) == 0 ? std::make_shared<const Slot::Mapping>(file, begin, end - begin)
                                                  : nullptr;
}

}  // namespace gpuc
