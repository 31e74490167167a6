#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace gpuc {

/// 128 bits of XXH3: fit for cache keys and for noticing damage, not for resisting forgery.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// Folds in one more field. Field boundaries count: ("ab", "c") differs from ("a", "bc").
  Digest& add(ByteView field);
  Digest& add(std::string_view field) { return add(bytes_of(field)); }
  Digest& add(std::uint64_t field) { return add(bytes_of_value(field)); }
  Digest& add(const Digest& field) { return add(bytes_of_value(field)); }

  std::string hex() const;
  auto operator<=>(const Digest&) const = default;
};

Digest digest_of(ByteView bytes);

}  // namespace gpuc
