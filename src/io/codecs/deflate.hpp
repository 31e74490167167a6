#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/bytes.hpp"

namespace gpuc {

std::uint32_t crc32_of(ByteView bytes, std::uint32_t so_far = 0);

Bytes zlib_compress(ByteView bytes);

/// Nothing if the stream is damaged, or holds more than `limit` bytes.
std::optional<Bytes> zlib_expand(ByteView stream, std::size_t limit);

/// Whether the stream reaches its end, with the right checksum.
bool zlib_is_intact(MutableBytes stream);

/// One zlib stream, in `count` parts that are produced and compressed side by side. `produce(i)` gives part i's input.
/// Levels 1 to 3 are ISA-L's; 0 and 4 to 9 are zlib's, which are far slower.
std::vector<Bytes> zlib_compress_parts(std::size_t count, int level, std::size_t threads,
                                       const std::function<Bytes(std::size_t)>& produce);

}  // namespace gpuc
