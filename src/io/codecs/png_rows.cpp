#include "io/codecs/png_rows.hpp"

#include "base/byte_reader.hpp"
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
      strips_(ceil_div(layout.height, strip_rows_), strip_rows_ * (layout.row_bytes() + 1) + png_row_slack,
              threads > 1 ? 8 : 1, [this](std::size_t index, MutableBytes buffer) { inflate_strip(index, buffer); }) {
  for (HostBuffer& row : rows_) {
    row = HostBuffer(layout.row_bytes() + png_row_slack);
    std::ranges::fill(row.bytes(), 0);
  }
}

bool PngRows::read(MutableBytes rows) try {
  const std::size_t size = layout_.row_bytes();
  for (std::size_t done = 0; done < rows.size();) {
    const std::size_t count = unfilter((rows.size() - done) / size);
    for (HostBuffer& row : std::span(rows_).subspan(1, count)) {
      std::ranges::copy(row.bytes().first(row.bytes().size() - png_row_slack), &rows[done]);
      swap_if_little_endian(rows.subspan(done, size), layout_.sample_bytes());
      done += size;
    }
    std::swap(rows_[0], rows_.at(count));
  }
  return true;
} catch (const FlawedStream&) {
  return false;
}

// Gives how many rows it has done, which is one or two.
std::size_t PngRows::unfilter(std::size_t most_rows) {
  const std::size_t size = layout_.row_bytes();
  if (filtered_.empty()) filtered_ = strips_.next().first(rows_in_strip(strips_taken_++) * (size + 1));
  const auto filter = static_cast<PngFilter>(filtered_[0]);
  if (filter > PngFilter::Paeth) throw FlawedStream();
  const auto row = [&](std::size_t i) { return rows_.at(i).bytes().first(size); };
  const ByteView first = filtered_.subspan(1, size);
  filtered_ = filtered_.subspan(size + 1);

  const bool repeats = most_rows > 1 && !filtered_.empty() && static_cast<PngFilter>(filtered_[0]) == filter;
  if (!repeats || !can_undo_twice(filter, layout_.pixel_bytes())) {
    undo_png_filter(filter, first, row(0), layout_.pixel_bytes(), row(1));
    return 1;
  }
  undo_png_filter_twice(filter, {first, filtered_.subspan(1, size)}, row(0), layout_.pixel_bytes(), {row(1), row(2)});
  filtered_ = filtered_.subspan(size + 1);
  return 2;
}

void PngRows::inflate_strip(std::size_t index, MutableBytes buffer) {
  if (!inflater_.fill(buffer.first(rows_in_strip(index) * (layout_.row_bytes() + 1)))) throw FlawedStream();
  if ((index + 1) * strip_rows_ >= layout_.height && !inflater_.is_at_end()) throw FlawedStream();
}

std::size_t PngRows::rows_in_strip(std::size_t index) const {
  return std::min(strip_rows_, layout_.height - index * strip_rows_);
}

}  // namespace gpuc
