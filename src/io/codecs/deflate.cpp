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

namespace gpuc {
namespace {

constexpr int last_isal_level = 3;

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

std::size_t deflate_with_zlib(ByteView from, MutableBytes to, int level, bool last, Matches matches) {
  const int strategy = matches == Matches::Any ? Z_DEFAULT_STRATEGY : Z_FILTERED;
  z_stream stream{.next_in = from.data(), .avail_in = narrow<uInt>(from.size())};
  stream.next_out = to.data();
  stream.avail_out = narrow<uInt>(to.size());
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, strategy) != Z_OK) throw std::bad_alloc();
  const int result = deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
  deflateEnd(&stream);
  if (result != (last ? Z_STREAM_END : Z_OK) || stream.avail_out == 0) fail("compression failed");
  return stream.total_out;
}

}  // namespace

std::uint32_t crc32_of(ByteView bytes, std::uint32_t so_far) {
  return crc32_gzip_refl(so_far, bytes.data(), bytes.size());
}

std::uint32_t adler32_of(ByteView bytes) { return isal_adler32(1, bytes.data(), bytes.size()); }

std::uint32_t combined_adler32(std::uint32_t first, std::uint32_t second, std::size_t second_size) {
  return static_cast<std::uint32_t>(adler32_combine(first, second, narrow<z_off_t>(second_size)));
}

Bytes zlib_compress(ByteView bytes) {
  HostBuffer room(deflate_bound(bytes.size()));
  Bytes stream = to_bytes(bytes_of(zlib_header));
  append(stream, room.bytes().first(deflate_with_zlib(bytes, room.bytes(), Z_BEST_COMPRESSION, true, Matches::Any)));
  append_integer(stream, adler32_of(bytes));
  return stream;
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

std::size_t deflate_part(MutableBytes from, MutableBytes to, int level, bool is_last, Matches matches) {
  return level >= 1 && level <= last_isal_level ? deflate_with_isal(from, to, level, is_last)
                                                : deflate_with_zlib(from, to, level, is_last, matches);
}

struct Inflater::State {
  // ISA-L copies its window at each call, so small pieces are joined.
  void fetch_input() {
    std::size_t size = 0;
    for (; size < input.bytes().size() && next_piece < pieces.size();) {
      ByteView& piece = pieces[next_piece];
      const std::size_t count = std::min(piece.size(), input.bytes().size() - size);
      std::ranges::copy(piece.first(count), &input.bytes()[size]);
      size += count;
      piece = piece.subspan(count);
      if (piece.empty()) ++next_piece;
    }
    isal.next_in = input.bytes().data();
    isal.avail_in = narrow<std::uint32_t>(size);
  }

  // Gives how much of it is left unfilled, or nothing if the stream is damaged.
  std::optional<std::size_t> inflate(MutableBytes into) {
    isal.next_out = into.data();
    isal.avail_out = narrow<std::uint32_t>(into.size());
    do {
      if (isal.avail_in == 0) fetch_input();
      if (isal_inflate(&isal) != ISAL_DECOMP_OK) return std::nullopt;
    } while (isal.avail_out > 0 && isal.block_state != ISAL_BLOCK_FINISH && next_piece < pieces.size());
    return isal.avail_out;
  }

  std::vector<ByteView> pieces;
  std::size_t next_piece = 0;
  HostBuffer input{96 * kibibyte};
  inflate_state isal;
};

Inflater::Inflater(std::vector<ByteView> pieces) : state_(std::make_unique_for_overwrite<State>()) {
  state_->pieces = std::move(pieces);
  isal_inflate_init(&state_->isal);
  state_->isal.crc_flag = ISAL_ZLIB;
}

Inflater::~Inflater() = default;

bool Inflater::fill(MutableBytes into) { return state_->inflate(into) == 0; }

bool Inflater::is_at_end() {
  std::array<std::uint8_t, 1> spare{};
  const inflate_state& isal = state_->isal;
  if (state_->inflate(spare) != spare.size() || isal.block_state != ISAL_BLOCK_FINISH) return false;
  if (isal.avail_in == 0) state_->fetch_input();
  return isal.avail_in == 0 && isal.read_in_length < 8;
}

}  // namespace gpuc
