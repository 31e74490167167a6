#include "image/contact_sheet.hpp"

#include <numeric>

#include "image/lettering.hpp"

namespace gpuc::image {
namespace {

using SheetColour = std::array<std::uint8_t, 4>;

constexpr std::size_t longest_caption_width = 16384;

MutableBytes run_at(const Array& sheet, const Size& place, std::size_t length) {
  const std::size_t channels = layout_of(sheet).channels;
  return sheet.row(place[Y]).subspan(place[X] * channels, length * channels);
}

void letter(const Array& sheet, const Size& origin, const Array& coverage, const SheetColour& ink) {
  const std::size_t channels = layout_of(sheet).channels;
  for (std::size_t y = 0; y < coverage.shape()[0]; ++y) {
    const ByteView shares = coverage.row(y);
    const MutableBytes run = run_at(sheet, {origin[X], origin[Y] + y}, shares.size());
    for (std::size_t i = 0; i < run.size(); ++i) {
      const int share = shares[i / channels];
      run[i] = static_cast<std::uint8_t>((ink[i % channels] * share + run[i] * (255 - share) + 127) / 255);
    }
  }
}

}  // namespace

void ContactSheet::add(Array pixels, std::string caption) {
  if (cells_.size() % most_columns_ == 0) row_heights_.push_back(0);
  row_heights_.back() = std::max(row_heights_.back(), layout_of(pixels).height);
  column_width_ = std::max(column_width_, layout_of(pixels).width);
  cells_.push_back({std::move(pixels), std::move(caption)});
}

std::size_t ContactSheet::caption_height() const { return std::clamp<std::size_t>(column_width_ / 14, 20, 400); }

PixelLayout ContactSheet::layout() const {
  const std::size_t height =
      std::reduce(row_heights_.begin(), row_heights_.end()) + row_heights_.size() * (caption_height() + gap());
  return {gap() + columns() * (column_width_ + gap()), gap() + height, background_.is_transparent ? 4U : 3U};
}

Array ContactSheet::draw() const {
  const auto [red, green, blue] = background_.colour;
  const auto level = [](double value) { return static_cast<std::uint8_t>(std::lround(255 * value)); };
  const bool is_light = dot(srgb_luminance, Rgba<double>{red, green, blue, 1}) >= 0.5;
  const SheetColour ink = is_light ? SheetColour{0, 0, 0, 255} : SheetColour{255, 255, 255, 255};
  const SheetColour paper =
      background_.is_transparent ? SheetColour{} : SheetColour{level(red), level(green), level(blue), 255};

  const Array sheet = make_pixels(layout());
  const std::size_t channels = layout().channels;
  for (MutableBytes rest = sheet.bytes(); !rest.empty(); rest = rest.subspan(channels))
    std::copy_n(paper.begin(), channels, rest.begin());

  std::size_t baseline = 0;  // The pictures of a row stand on it, and their captions hang from it.
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (i % columns() == 0) baseline += (i == 0 ? 0 : caption_height()) + gap() + row_heights_[i / columns()];
    const auto centred = [&](std::size_t width) {
      return gap() + i % columns() * (column_width_ + gap()) + (column_width_ - width) / 2;
    };
    const auto& [pixels, caption] = cells_[i];
    const PixelLayout own = layout_of(pixels);
    for (std::size_t y = 0; y < own.height; ++y)
      std::ranges::copy(pixels.row(y),
                        run_at(sheet, {centred(own.width), baseline - own.height + y}, own.width).begin());
    const Size box{std::min(column_width_, longest_caption_width), caption_height()};
    letter(sheet, {centred(box[X]), baseline}, draw_caption(caption, box), ink);
  }
  return sheet;
}

}  // namespace gpuc::image
