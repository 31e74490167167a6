#include "jpeg/bitstream.hpp"

#include <algorithm>
#include <bit>

#include "jpeg/progressive.hpp"
#include "jpeg/scan_bytes.hpp"
#include "jpeg/tables.hpp"

namespace gpuc::jpeg {
namespace {

constexpr std::size_t quantisation_bytes = sizeof(std::uint32_t) * 3 * 64;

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
  if (!stream || stream->next_marker != end_of_image) return std::nullopt;
  std::ranges::copy(bytes_of(std::span(tables)), data.bytes().begin());
  const std::size_t length = subsequence_bytes_for(frame, bytes.size());
  const MutableBytes subsequences = data.bytes().subspan(subsequences_at, stream_at - subsequences_at);
  const std::size_t count =
      cut_into_subsequences(stream->interval_ends, length, mutable_view_as<Subsequence>(subsequences));
  return Bitstream{frame, data, subsequences_at, stream_at, count, length, interval_blocks, stream->rest};
}

std::size_t coefficient_bytes(const Frame& frame) {
  return quantisation_bytes + frame.blocks * sizeof(BlockCoefficients);
}

std::optional<Bitstream> prepare_coefficients(const JpegScan& frame, ByteView file, StagingArena& arena) {
  const Frame shape(frame);
  const Staging data = arena.allocate(coefficient_bytes(shape));
  const std::span tables = mutable_view_as<std::uint32_t>(data.bytes());
  for (std::size_t i = 0; i < frame.components.size(); ++i)
    std::ranges::copy(frame.components[i].quantisation, &tables[64 * i]);
  const std::optional<ByteView> trailer =
      decode_progressive(shape, file, mutable_view_as<BlockCoefficients>(data.bytes().subspan(quantisation_bytes)));
  if (!trailer) return std::nullopt;
  return Bitstream{.frame = shape, .data = data, .stream_at = quantisation_bytes, .trailer = *trailer};
}

}  // namespace gpuc::jpeg
