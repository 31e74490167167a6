#pragma once

#include <array>

#include "base/bytes.hpp"

// PNG predicts each byte from those to its left and above, and stores the difference.

namespace gpuc {

/// The byte that starts each row.
enum class PngFilter : std::uint8_t { None = 0, Sub = 1, Up = 2, Average = 3, Paeth = 4 };

/// `above` is zeros for the first row. All three rows are of one length.
void apply_png_filter(PngFilter filter, ByteView row, ByteView above, std::size_t pixel_bytes, MutableBytes out);

/// The usual guess at what compresses best: the least sum of magnitudes.
PngFilter best_png_filter(ByteView row, ByteView above, std::size_t pixel_bytes, MutableBytes scratch);

/// undo_png_filter() may read or write this many bytes past the end of each row, so buffers need room for them.
constexpr std::size_t png_row_slack = 16;

/// Pixels have 1 to 8 bytes.
void undo_png_filter(PngFilter filter, ByteView filtered, ByteView above, std::size_t pixel_bytes, MutableBytes row);

/// Whether undo_png_filter_twice() takes such rows.
bool can_undo_twice(PngFilter filter, std::size_t pixel_bytes);

/// The same for two rows with one filter, in little more than the time of one.
void undo_png_filter_twice(PngFilter filter, const std::array<ByteView, 2>& filtered, ByteView above,
                           std::size_t pixel_bytes, const std::array<MutableBytes, 2>& rows);

}  // namespace gpuc
