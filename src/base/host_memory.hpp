#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/checked.hpp"

namespace gpuc {

constexpr std::size_t huge_page = 2 * mebibyte;

/// Uninitialised bulk memory, for pixels and matrices. Large blocks sit on huge pages, since faulting in small ones
/// takes longer than most of what is then done with them.
class HostBuffer {
 public:
  HostBuffer() = default;
  explicit HostBuffer(std::size_t size);

  /// Part of a file, with no copy made. Writes stay private. Fails for files that cannot be mapped.
  static std::optional<HostBuffer> map(int descriptor, std::size_t offset, std::size_t size);

  /// Part of a file in memory (tmpfs), which writes then change. Its pages are claimed at once, on that many threads,
  /// so touching them cannot raise a signal. Fails if there is no room for them.
  static std::optional<HostBuffer> map_for_writing(int descriptor, std::size_t offset, std::size_t size,
                                                   std::size_t threads = 1);

  MutableBytes bytes() { return {data_.get(), data_ ? size_ : 0}; }
  ByteView bytes() const { return {data_.get(), data_ ? size_ : 0}; }

 private:
  struct Free {
    void operator()(std::uint8_t* data) const;
    MutableBytes mapping;  ///< Empty for memory from the heap.
  };
  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t size_ = 0;
};

/// As `bytes.reserve(size)`, and on huge pages where there is room for them.
void reserve_bulk(Bytes& bytes, std::size_t size);

/// Maps in the pages of a file's mapping, so that reading it later is faster.
void prefault(ByteView bytes);

/// Throws if `size` bytes exceed this machine's memory, which is kinder than meeting the kernel's killer later.
void require_host_memory(std::size_t size, std::string_view what);

/// That of ulimit -v, if there is one.
std::optional<std::size_t> address_space_limit();
/// Whether that leaves room for so many more bytes.
bool has_address_space(std::size_t size);
/// For the end of a message about a failure that the limit may have caused. Empty if there is none.
std::string address_space_advice();

}  // namespace gpuc
