#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "base/bytes.hpp"

namespace gpuc {

/// A POSIX file descriptor, which is closed on destruction unless it was borrowed. It can be moved but not copied.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()), is_owned_(other.is_owned_) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(is_owned_, other.is_owned_);
    return *this;
  }
  ~Descriptor();

  /// A new descriptor for the same open file, which shares its offset. `name` is for messages.
  static Descriptor duplicate(int number, std::string_view name);

  /// Wraps a descriptor that the caller keeps, and must leave open for as long as this is used.
  static Descriptor borrow(int number) {
    Descriptor borrowed(number);
    borrowed.is_owned_ = false;
    return borrowed;
  }

  /// An empty file that has no name, and lives in memory.
  static Descriptor in_memory();

  int get() const { return number_; }
  /// A name by which this process can open it again.
  std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
  bool is_owned_ = true;
};

/// If this is a pipe, asks for a larger buffer, so that bulk data takes fewer wake-ups.
void widen_pipe(int descriptor);

/// Reads what is there, waiting for at least a byte; returns 0 at the end. Copes with non-blocking descriptors.
std::size_t read_some(int descriptor, MutableBytes into, std::string_view name);

/// Writes everything or throws. `stop` cancels a wait on a socket or a non-blocking descriptor. `name` is for messages.
void write_all(int descriptor, ByteView bytes, std::string_view name, const std::stop_token& stop = {});

}  // namespace gpuc
