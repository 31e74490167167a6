#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace gpuc {

/// Bytes owns its memory. The two views do not, and nor does anything that the functions below cast to.
using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;

inline ByteView bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

template <class T, std::size_t Extent>
ByteView bytes_of(std::span<T, Extent> values) {
  return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()};
}

template <class T, std::size_t Extent>
MutableBytes mutable_bytes_of(std::span<T, Extent> values) {
  return {reinterpret_cast<std::uint8_t*>(values.data()), values.size_bytes()};
}

/// The object representation of a value that has no padding.
template <class T>
  requires std::has_unique_object_representations_v<T>
ByteView bytes_of_value(const T& value) {
  return bytes_of(std::span(&value, 1));
}

inline std::string_view text_of(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// Views suitably aligned bytes as elements.
template <class T>
std::span<const T> view_as(ByteView bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
std::span<T> mutable_view_as(MutableBytes bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

inline Bytes to_bytes(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

inline void append(Bytes& to, ByteView bytes) {
  if (bytes.empty()) return;
  const std::size_t end = to.size();
  to.resize(end + bytes.size());
  std::memcpy(to.data() + end, bytes.data(), bytes.size());
}

inline void append(Bytes& to, std::string_view text) { append(to, bytes_of(text)); }

inline bool starts_with(ByteView bytes, std::string_view prefix) { return text_of(bytes).starts_with(prefix); }

}  // namespace gpuc
