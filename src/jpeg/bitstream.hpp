#pragma once

#include "gpu/arena.hpp"
#include "jpeg/frame.hpp"

// The host's part of decoding, which any thread does for one picture.

namespace gpuc::jpeg {

/// A scan as the device reads it.
struct Bitstream {
  Frame frame;
  Staging data;  ///< Its code tables, then its subsequences, then its stream without stuffing or markers.
  std::size_t subsequences_at;  ///< These two are in bytes.
  std::size_t stream_at;
  std::size_t subsequences;
  std::size_t subsequence_bytes;
  std::size_t interval_blocks;
  ByteView trailer;  ///< What follows the end-of-image marker, within the bytes that were given.
};

/// The most that a scan of so many bytes is cut into.
std::size_t most_subsequences(const JpegScan& scan, std::size_t bytes);

/// `bytes` is the file from the scan's start on. Gives nothing if its markers are not just as they should be.
std::optional<Bitstream> prepare_bitstream(const JpegScan& scan, ByteView bytes, StagingArena& arena);

}  // namespace gpuc::jpeg
