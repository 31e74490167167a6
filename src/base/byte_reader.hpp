#pragma once

#include <bit>
#include <concepts>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace gpuc {

/// A cursor over untrusted bytes, which it does not own. Reading past the end throws that the file is cut short.
/// A copy has a position of its own, and so can look ahead.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes, std::endian order = std::endian::big) : bytes_(bytes), order_(order) {}

  std::size_t position() const { return position_; }
  std::size_t remaining() const { return bytes_.size() - position_; }

  ByteView take(std::size_t count) {
    if (count > remaining()) throw Error(ErrorKind::Job, "the file is cut short");
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  ByteView rest() { return take(remaining()); }

  void seek(std::size_t position) {
    position_ = 0;
    take(position);
  }

  template <std::unsigned_integral T>
  T read() {
    const ByteView field = take(sizeof(T));
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      value = value << 8 | field[order_ == std::endian::big ? i : sizeof(T) - 1 - i];
    }
    return static_cast<T>(value);
  }

 private:
  ByteView bytes_;
  std::endian order_;
  std::size_t position_ = 0;
};

/// The counterpart of ByteReader::read.
template <std::unsigned_integral T>
void append_integer(Bytes& to, T value, std::endian order = std::endian::big) {
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    to.push_back(static_cast<std::uint8_t>(value >> 8 * (order == std::endian::big ? sizeof(T) - 1 - i : i)));
  }
}

}  // namespace gpuc
