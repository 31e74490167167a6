#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/bytes.hpp"

// Readies a scan's bytes for the device, in the one copy that they need anyway.

namespace gpuc::jpeg {

constexpr std::uint8_t end_of_image = 0xd9;

struct Unstuffed {
  std::vector<std::size_t> interval_ends;  ///< In the copy. There is at least one.
  std::uint8_t next_marker;                ///< The code of the one that ends the scan.
  ByteView rest;                           ///< What follows that code.
};

/// Copies a scan without its stuffing and its restart markers; `into` is as large as `scan`. Gives nothing unless it
/// has just that many intervals, in order and none empty.
std::optional<Unstuffed> unstuff(ByteView scan, std::size_t intervals, MutableBytes into);

/// What one invocation decodes; see shaders/jpeg/decode/subsequences.glsl. None crosses the end of a restart interval.
struct Subsequence {
  std::uint32_t first_bit;
  std::uint32_t interval_end;
  std::uint32_t interval;
  std::uint32_t first_of_interval;
};

/// Gives how many of `subsequences` it has filled.
std::size_t cut_into_subsequences(std::span<const std::size_t> interval_ends, std::size_t subsequence_bytes,
                                  std::span<Subsequence> subsequences);

}  // namespace gpuc::jpeg
