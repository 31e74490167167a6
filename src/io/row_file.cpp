#include "io/row_file.hpp"

#include <future>

#include <unistd.h>

#include "base/checked.hpp"
#include "base/host_memory.hpp"

namespace gpuc {

// A writable mapping of part of the file, aligned to huge pages.
class RowFile::Slot::Mapping {
 public:
  // Returns at once. Another thread maps the range and allocates its pages.
  Mapping(int file, std::size_t start, std::size_t size)
      : start_(start), is_mapped_(std::async([=, this] {
          pages_ = HostBuffer::map_for_writing(file, start, size);
          if (pages_) bytes_ = pages_->bytes();
          return pages_.has_value();
        })) {}

  // Waits for the mapping. Returns false if that failed.
  bool write(std::size_t offset, ByteView row) const {
    if (!std::shared_future(is_mapped_).get()) return false;
    std::ranges::copy(row, &bytes_[offset - start_]);
    return true;
  }

 private:
  std::size_t start_;
  std::optional<HostBuffer> pages_;
  MutableBytes bytes_;
  std::shared_future<bool> is_mapped_;  // Last, so that its thread ends before the rest is destroyed.
};

RowFile::RowFile(const Output& output, std::size_t start, std::size_t row_bytes)
    : output_(output),
      start_(start),
      row_bytes_(row_bytes),
      rows_per_mapping_(ceil_div(16 * mebibyte, row_bytes)),
      // Pages are claimed ahead of the rows, so there must be room to spare.
      is_in_memory_(output.is_in_memory_with_room(gibibyte)) {}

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
  output_.resize(start_ + rows_ * row_bytes_);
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
