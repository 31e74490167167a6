#pragma once

#include "gpu/arena.hpp"
#include "jpeg/frame.hpp"

// The host's part of decoding, which any thread does for one picture.

namespace gpuc::jpeg {

/// A picture as the device reads it. It shares ownership of `data`, but `trailer` points into the caller's bytes.
struct Bitstream {
  Frame frame;
  /// Its code tables, then its subsequences, then its stream without stuffing or markers. Or, if the host has done the
  /// entropy decoding, its quantisation tables and then its coefficients.
  Staging data;
  std::size_t subsequences_at;  ///< These two are in bytes.
  std::size_t stream_at;
  std::size_t subsequences;
  std::size_t subsequence_bytes;
  std::size_t interval_blocks;
  ByteView trailer;  ///< What follows the end-of-image marker, within the bytes that were given.

  bool holds_coefficients() const { return subsequences == 0; }
};

/// An upper bound on the subsequences in a scan of so many bytes.
std::size_t most_subsequences(const JpegScan& scan, std::size_t bytes);

/// `bytes` is the file from the scan's start on. Gives nothing if its markers are not just as they should be.
std::optional<Bitstream> prepare_bitstream(const JpegScan& scan, ByteView bytes, StagingArena& arena);

/// The size of `data` in a Bitstream that holds coefficients.
std::size_t coefficient_bytes(const Frame& frame);

/// Does the entropy decoding of a progressive file. Gives nothing unless the file is flawless.
std::optional<Bitstream> prepare_coefficients(const JpegScan& frame, ByteView file, StagingArena& arena);

}  // namespace gpuc::jpeg
