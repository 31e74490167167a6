#include "base/hash.hpp"

#include <array>

#include <fmt/core.h>
#include <xxhash.h>

namespace gpuc {

Digest digest_of(ByteView bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest& Digest::add(ByteView field) {
  const std::array pair{*this, digest_of(field)};
  return *this = digest_of(bytes_of(std::span(pair)));
}

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace gpuc
