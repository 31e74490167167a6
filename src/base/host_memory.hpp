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

/// Owns a block of uninitialised memory or a mapping of a file, for pixels and matrices. It can be moved but not
/// copied.
/// Large blocks use huge pages, since faulting in small pages takes longer than most work on the data.
class HostBuffer {
 public:
  HostBuffer() = default;
  explicit HostBuffer(std::size_t size);

  /// Maps part of a file, copy-on-write. Nothing if the file cannot be mapped. The descriptor may be closed afterwards.
  static std::optional<HostBuffer> map(int descriptor, std::size_t offset, std::size_t size);

  /// Maps part of a file on tmpfs, so that writes change the file. Its pages are allocated now, on `threads` threads,
  /// so that a full file system cannot raise SIGBUS later. Nothing if there is no room for them.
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

/// Throws if `size` bytes exceed what this process may have, so that the user gets a message and not the OOM killer.
/// `what` is the subject of that message.
void require_host_memory(std::size_t size, std::string_view what);

/// The limit of ulimit -v, in bytes, if there is one.
std::optional<std::size_t> address_space_limit();
/// Whether that limit leaves room for `size` more bytes.
bool has_address_space(std::size_t size);
/// For the end of a message about a failure that the limit may have caused. Empty if there is none.
std::string address_space_advice();

}  // namespace gpuc
