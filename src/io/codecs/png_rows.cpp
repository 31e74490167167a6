#include "io/codecs/png_rows.hpp"

#include "io/byte_order.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/png_filter.hpp"

namespace gpuc {
namespace {

struct FlawedStream : std::exception {};

// zlib holds a stream to the window that it declares. ISA-L does not, so it gets only those with the largest.
bool declares_largest_window(ByteView stream) {
  constexpr unsigned has_dictionary = 0x20;
  return stream.size() >= 2 && stream[0] == 0x78 && (0x7800U + stream[1]) % 31 == 0 &&
         (stream[1] & has_dictionary) == 0;
}

}  // namespace

std::optional<std::vector<ByteView>> PngRows::data_of(ByteView file) {
  std::vector<ByteView> data;
  bool has_ended = false;
  for (ByteReader reader(file.subspan(png_signature.size())); reader.remaining() > 0; reader.take(4)) {
    const auto size = reader.read<std::uint32_t>();
    const std::string_view type = text_of(reader.take(4));
    const ByteView content = reader.take(size);
    if (type == "IDAT" && !has_ended) {
      data.push_back(content);
    } else if (!data.empty()) {
      if (type == "IEND" && content.empty() && declares_largest_window(data[0])) return data;
      const bool is_critical = type[0] < 'a';
      if (is_critical || type == "tRNS") return std::nullopt;
      has_ended = true;
    }
  }
  return std::nullopt;
}

PngRows::PngRows(std::vector<ByteView> data, const PixelLayout& layout, std::size_t threads)
    : layout_(layout),
      strip_rows_(std::min(layout.height, ceil_div(256 * kibibyte, layout.row_bytes()))),
      inflater_(std::move(data)),
      row_(layout.row_bytes() + png_row_slack),
      above_(layout.row_bytes() + png_row_slack),
      strips_(ceil_div(layout.height, strip_rows_), strip_rows_ * (layout.row_bytes() + 1) + png_row_slack,
              threads > 1 ? 8 : 1, [this](std::size_t index, MutableBytes buffer) { inflate_strip(index, buffer); }) {
  std::ranges::fill(above_.bytes(), 0);
}

bool PngRows::read(MutableBytes rows) try {
  for (std::size_t done = 0; done < rows.size(); done += layout_.row_bytes()) {
    if (filtered_.remaining() == 0)
      filtered_ = ByteReader(strips_.next().first(rows_in_strip(strips_taken_++) * (layout_.row_bytes() + 1)));
    const auto filter = static_cast<PngFilter>(filtered_.read<std::uint8_t>());
    if (filter > PngFilter::Paeth) return false;
    const ByteView residuals = filtered_.take(layout_.row_bytes());
    const MutableBytes row = row_.bytes().first(residuals.size());
    undo_png_filter(filter, residuals, above_.bytes().first(row.size()), layout_.pixel_bytes(), row);
    std::ranges::copy(row, &rows[done]);
    swap_if_little_endian(rows.subspan(done, row.size()), layout_.sample_bytes());
    std::swap(row_, above_);
  }
  return true;
} catch (const FlawedStream&) {
  return false;
}

void PngRows::inflate_strip(std::size_t index, MutableBytes buffer) {
  if (!inflater_.fill(buffer.first(rows_in_strip(index) * (layout_.row_bytes() + 1)))) throw FlawedStream();
  if ((index + 1) * strip_rows_ >= layout_.height && !inflater_.is_at_end()) throw FlawedStream();
}

std::size_t PngRows::rows_in_strip(std::size_t index) const {
  return std::min(strip_rows_, layout_.height - index * strip_rows_);
}

}  // namespace gpuc
