#include "jpeg/bitstream.hpp"

#include <algorithm>
#include <bit>

#include "jpeg/scan_bytes.hpp"
#include "jpeg/tables.hpp"

namespace gpuc::jpeg {
namespace {

// A decoder takes some MCUs to synchronise, so a denser stream gets longer subsequences.
std::size_t subsequence_bytes_for(const Frame& frame, std::size_t bytes) {
  return std::clamp<std::size_t>(std::bit_ceil(8 * bytes / frame.blocks), 64, 512);
}

std::size_t interval_blocks_of(const JpegScan& scan) {
  return scan.restart_interval == 0 ? Frame(scan).blocks : scan.restart_interval * scan.mcu_blocks();
}

}  // namespace

std::size_t most_subsequences(const JpegScan& scan, std::size_t bytes) {
  const Frame frame(scan);
  return bytes / subsequence_bytes_for(frame, bytes) + ceil_div(frame.blocks, interval_blocks_of(scan));
}

std::optional<Bitstream> prepare_bitstream(const JpegScan& scan, ByteView bytes, StagingArena& arena) {
  constexpr std::size_t spare_bytes = 20;  // A reader runs this far ahead.
  const Frame frame(scan);
  if (bytes.size() < frame.blocks / 4) return std::nullopt;  // A block takes at least two bits.
  const std::vector<std::uint32_t> tables = decoding_tables(scan);
  const std::size_t subsequences_at = std::span(tables).size_bytes();
  const std::size_t stream_at = subsequences_at + most_subsequences(scan, bytes.size()) * sizeof(Subsequence);
  const Staging data = arena.allocate(stream_at + bytes.size() + spare_bytes);

  const std::size_t interval_blocks = interval_blocks_of(scan);
  const std::optional<Unstuffed> stream =
      unstuff(bytes, ceil_div(frame.blocks, interval_blocks), data.bytes().subspan(stream_at));
  if (!stream) return std::nullopt;
  std::ranges::copy(bytes_of(std::span(tables)), data.bytes().begin());
  const std::size_t length = subsequence_bytes_for(frame, bytes.size());
  const MutableBytes subsequences = data.bytes().subspan(subsequences_at, stream_at - subsequences_at);
  const std::size_t count =
      cut_into_subsequences(stream->interval_ends, length, mutable_view_as<Subsequence>(subsequences));
  return Bitstream{frame, data, subsequences_at, stream_at, count, length, interval_blocks, stream->trailer};
}

}  // namespace gpuc::jpeg
