#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/bytes.hpp"

namespace gpuc {

std::uint32_t crc32_of(ByteView bytes, std::uint32_t so_far = 0);

std::uint32_t adler32_of(ByteView bytes);
/// The checksum of two consecutive runs of bytes, from the checksum of each.
std::uint32_t combined_adler32(std::uint32_t first, std::uint32_t second, std::size_t second_size);

constexpr std::string_view zlib_header = "\x78\x01";

Bytes zlib_compress(ByteView bytes);

/// Nothing if the stream is damaged, or holds more than `limit` bytes.
std::optional<Bytes> zlib_expand(ByteView stream, std::size_t limit);

/// Whether the stream reaches its end, with the right checksum.
bool zlib_is_intact(MutableBytes stream);

constexpr std::size_t deflate_bound(std::size_t size) { return size + size / 4 + 1024; }

/// Which matches zlib takes. Short ones seldom pay among the small differences of a photograph.
enum class Matches { Any, LongOnly };

/// Writes Deflate blocks that end on a byte boundary, so that another part can follow directly. Gives their size.
/// Levels 1 to 3 are ISA-L's; 0 and 4 to 9 are zlib's, which are far slower.
std::size_t deflate_part(MutableBytes from, MutableBytes to, int level, bool is_last,
                         Matches matches = Matches::LongOnly);

/// Decompresses a zlib stream that is stored in several pieces, a part at a time, with ISA-L.
/// It does not say why a stream is bad. For one thread at a time.
class Inflater {
 public:
  /// The pieces' bytes must outlive this.
  explicit Inflater(std::vector<ByteView> pieces);
  ~Inflater();

  /// False if the stream is damaged, or has too few bytes left.
  bool fill(MutableBytes into);
  /// Whether the stream ends here, with the right checksum, and nothing after it.
  bool is_at_end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuc
