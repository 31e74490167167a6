#include "io/codecs/png_strips.hpp"

#include <bit>
#include <numeric>

#include "io/byte_order.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_filter.hpp"

namespace gpuc {
namespace {

// With no filter given, each row gets its best. Filters work on each byte of a sample apart from the other, so the
// bytes can be put in PNG's order afterwards.
void filter_rows(const PixelLayout& layout, ByteView above, ByteView rows, std::optional<PngFilter> filter,
                 MutableBytes into) {
  const std::size_t row_bytes = layout.row_bytes();
  const Bytes blank(above.empty() ? row_bytes : 0);
  if (above.empty()) above = blank;
  for (; !rows.empty(); rows = rows.subspan(row_bytes), into = into.subspan(row_bytes + 1)) {
    const ByteView row = rows.first(row_bytes);
    const MutableBytes out = into.subspan(1, row_bytes);
    const PngFilter chosen = filter ? *filter : best_png_filter(row, above, layout.pixel_bytes(), out);
    into[0] = static_cast<std::uint8_t>(chosen);
    apply_png_filter(chosen, row, above, layout.pixel_bytes(), out);
    swap_if_little_endian(out, layout.sample_bytes());
    above = row;
  }
}

// The share of the literals' bits that a greedy search for matches would save.
double saving_by_matches(ByteView bytes, const LiteralCode& code) {
  constexpr std::size_t key_bytes = 4;
  constexpr std::size_t longest_match = 258;
  constexpr std::size_t length_and_code_bits = 10;  // A match also takes about as many bits as its distance has.
  const auto bits_of = [&](ByteView part) {
    return std::transform_reduce(part.begin(), part.end(), std::size_t{0}, std::plus(),
                                 [&](std::uint8_t byte) { return code.length_of(byte); });
  };
  const auto key_at = [&](std::size_t at) {
    std::uint32_t key = 0;
    std::memcpy(&key, &bytes[at], key_bytes);
    return key;
  };
  std::array<std::uint16_t, 1 << 14> last_seen{};
  const auto note = [&](std::size_t at) {
    return std::exchange(last_seen[key_at(at) * 0x9e3779b1 >> 18], static_cast<std::uint16_t>(at));
  };
  // A long match is found even if only some of its places are known.
  const std::size_t start = std::max<std::size_t>(bytes.size() - PngSample::searched_bytes, 1);
  for (std::size_t at = 0; at < start; at += 7) note(at);
  std::size_t saved = 0;
  for (std::size_t at = start; at + key_bytes <= bytes.size(); ++at) {
    const std::size_t earlier = note(at);
    if (key_at(earlier) != key_at(at)) continue;
    std::size_t length = key_bytes;
    while (length < std::min(longest_match, bytes.size() - at) && bytes[earlier + length] == bytes[at + length])
      ++length;
    const std::size_t match_bits = length_and_code_bits + static_cast<std::size_t>(std::bit_width(at - earlier));
    saved += std::max(bits_of(bytes.subspan(at, length)), match_bits) - match_bits;
    at += length - 1;
  }
  return static_cast<double>(saved) / static_cast<double>(bits_of(bytes.subspan(start)));
}

Array strip_buffer(std::size_t bytes) {
  return Array(DType::U8, {PngStrip::room_before + bytes + PngStrip::room_after});
}

// Rows to be filtered and deflated.
struct StripTrial {
  PngStrip compress(std::optional<PngFilter> filter, int level) const {
    filter_rows(layout, above, rows, filter, filtered);
    HostBuffer room(deflate_bound(filtered.size()));
    const Matches matches =
        filter == PngFilter::None || level == default_level_of_zlib ? Matches::Any : Matches::LongOnly;
    const std::size_t size = deflate_part(filtered, room.bytes(), level, is_last, matches);
    const Array buffer = strip_buffer(size);
    std::ranges::copy(room.bytes().first(size), &buffer.bytes()[PngStrip::room_before]);
    return {buffer, size, adler32_of(filtered)};
  }

  // Text repeats best as it is, and gradients as differences.
  PngStrip compress_with_best_filter(int level, PngContent content) const {
    constexpr std::size_t ratio_worth_zlib = 5;
    const std::optional<PngFilter> for_gradients = level > 1 ? std::nullopt : std::optional(PngFilter::Up);
    PngStrip filtered_strip = compress(for_gradients, 1);
    const bool is_drawing = content == PngContent::Indices || filtered_strip.size * ratio_worth_zlib < filtered.size();
    if (!is_drawing) return level > 1 ? compress(for_gradients, level) : filtered_strip;
    const bool is_best_plain = compress(PngFilter::None, 1).size < filtered_strip.size;
    return compress(is_best_plain ? PngFilter::None : for_gradients, std::max(level, default_level_of_zlib));
  }

  static constexpr int default_level_of_zlib = 6;

  const PixelLayout& layout;
  ByteView above;
  ByteView rows;
  bool is_last;
  MutableBytes filtered;
};

}  // namespace

std::size_t png_strip_rows(const PixelLayout& layout) { return ceil_div(256 * kibibyte, layout.row_bytes()); }

std::optional<LiteralCode> literal_code_for(const ByteCounts& counts, ByteView sample) {
  // A short strip would not repay the code's table.
  if (sample.size() < PngSample::searched_bytes) return std::nullopt;
  // No code is shorter than a bit, so a strip that comes near that is mostly flat, wherever the sample lies.
  constexpr double least_bits_for_a_byte = 1.5;
  // The Paeth filter gains about this much over the filter that the strip would otherwise get.
  constexpr double most_saving = 0.1;
  const LiteralCode code(counts);
  const double bytes = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (static_cast<double>(code.literal_bits()) < least_bits_for_a_byte * bytes) return std::nullopt;
  return saving_by_matches(sample, code) > most_saving ? std::nullopt : std::optional(code);
}

PngStrip compress_png_strip(const PixelLayout& layout, std::size_t top, ByteView above, ByteView rows, int level,
                            PngContent content) {
  const std::size_t count = rows.size() / layout.row_bytes();
  const bool is_last = top + count == layout.height;
  HostBuffer scratch(rows.size() + count);
  const MutableBytes filtered = scratch.bytes();
  if (level == 1 && content == PngContent::Samples) {
    filter_rows(layout, above, rows, PngFilter::Paeth, filtered);
    const PngSample sample(filtered.size());
    if (const auto code = literal_code_for(count_bytes(filtered), filtered.subspan(sample.first, sample.size))) {
      const Array buffer = strip_buffer(code->block_bytes());
      code->encode(filtered, is_last, buffer.bytes().subspan(PngStrip::room_before));
      return {buffer, code->block_bytes(), adler32_of(filtered)};
    }
  }
  const StripTrial trial{layout, above, rows, is_last, filtered};
  return level == 0 ? trial.compress(PngFilter::None, 0) : trial.compress_with_best_filter(level, content);
}

}  // namespace gpuc
