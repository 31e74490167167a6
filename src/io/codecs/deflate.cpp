#include "io/codecs/deflate.hpp"

#include <array>
#include <memory>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "base/parallel.hpp"

namespace gpuc {
namespace {

constexpr int last_isal_level = 3;

// Each of these writes raw deflate blocks that end on a byte boundary, so that the next part can follow directly.
std::size_t deflate_with_isal(MutableBytes from, MutableBytes to, int level, bool last) {
  HostBuffer scratch(ISAL_DEF_LVL3_DEFAULT + ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = narrow<std::uint32_t>(level);
  stream->level_buf = scratch.bytes().data();
  stream->level_buf_size = narrow<std::uint32_t>(scratch.bytes().size());
  stream->next_in = from.data();
  stream->avail_in = narrow<std::uint32_t>(from.size());
  stream->next_out = to.data();
  stream->avail_out = narrow<std::uint32_t>(to.size());
  stream->end_of_stream = last ? 1 : 0;
  stream->flush = last ? NO_FLUSH : FULL_FLUSH;
  if (isal_deflate(stream.get()) != COMP_OK || stream->avail_in != 0 || stream->avail_out == 0)
    fail("compression failed");
  return stream->total_out;
}

std::size_t deflate_with_zlib(ByteView from, MutableBytes to, int level, bool last) {
  z_stream stream{.next_in = from.data(), .avail_in = narrow<uInt>(from.size())};
  stream.next_out = to.data();
  stream.avail_out = narrow<uInt>(to.size());
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_FILTERED) != Z_OK) throw std::bad_alloc();
  const int result = deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
  deflateEnd(&stream);
  if (result != (last ? Z_STREAM_END : Z_OK) || stream.avail_out == 0) fail("compression failed");
  return stream.total_out;
}

}  // namespace

std::uint32_t crc32_of(ByteView bytes, std::uint32_t so_far) {
  return crc32_gzip_refl(so_far, bytes.data(), bytes.size());
}

Bytes zlib_compress(ByteView bytes) {
  return zlib_compress_parts(1, Z_BEST_COMPRESSION, 1, [&](std::size_t) { return to_bytes(bytes); })[0];
}

std::optional<Bytes> zlib_expand(ByteView stream, std::size_t limit) {
  for (Bytes result(std::min(limit, 4 * stream.size() + 64));; result.resize(std::min(limit, 4 * result.size()))) {
    uLongf size = result.size();
    const int status = uncompress(result.data(), &size, stream.data(), stream.size());
    if (status == Z_BUF_ERROR && result.size() < limit) continue;
    if (status != Z_OK) return std::nullopt;
    result.resize(size);
    return result;
  }
}

bool zlib_is_intact(MutableBytes stream) {
  HostBuffer discarded(256 * kibibyte);
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = stream.data();
  state->avail_in = narrow<std::uint32_t>(stream.size());
  do {
    state->next_out = discarded.bytes().data();
    state->avail_out = narrow<std::uint32_t>(discarded.bytes().size());
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
  } while (state->block_state != ISAL_BLOCK_FINISH && state->avail_out == 0);
  return state->block_state == ISAL_BLOCK_FINISH;
}

std::vector<Bytes> zlib_compress_parts(std::size_t count, int level, std::size_t threads,
                                       const std::function<Bytes(std::size_t)>& produce) {
  struct Checksum {
    uLong adler;
    z_off_t length;
  };
  std::vector<Bytes> parts(count);
  std::vector<Checksum> checksums(count);
  parallel_for(count, threads, [&](std::size_t i) {
    Bytes input = produce(i);
    checksums[i] = {isal_adler32(1, input.data(), input.size()), narrow<z_off_t>(input.size())};
    HostBuffer room(input.size() + input.size() / 4 + kibibyte);
    const bool last = i + 1 == count;
    const std::size_t size = level >= 1 && level <= last_isal_level
                                 ? deflate_with_isal(input, room.bytes(), level, last)
                                 : deflate_with_zlib(input, room.bytes(), level, last);
    if (i == 0) parts[i] = {0x78, 0x01};
    append(parts[i], room.bytes().first(size));
  });
  uLong adler = 1;
  for (const Checksum& part : checksums) adler = adler32_combine(adler, part.adler, part.length);
  append_integer(parts.back(), static_cast<std::uint32_t>(adler));
  return parts;
}

}  // namespace gpuc
