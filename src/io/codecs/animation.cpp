#include "io/codecs/animation.hpp"

#include <algorithm>
#include <cmath>

#include "io/codecs/alpha.hpp"

namespace gpuc {
namespace {

// On the stored values, as browsers and the PNG specification do it.
template <class Sample>
void blend_over(std::span<const Sample> over, std::span<Sample> under, std::size_t channels) {
  constexpr double opaque = full_scale<Sample>;
  for (std::size_t at = 0; at < under.size(); at += channels) {
    const std::size_t alpha = at + channels - 1;
    if (over[alpha] == 0) continue;
    if (over[alpha] == opaque) {
      std::copy_n(&over[at], channels, &under[at]);
      continue;
    }
    const double front = over[alpha];
    const double back = under[alpha] * (1 - front / opaque);
    for (std::size_t i = at; i < alpha; ++i)
      under[i] = static_cast<Sample>(std::lround((over[i] * front + under[i] * back) / (front + back)));
    under[alpha] = static_cast<Sample>(std::lround(front + back));
  }
}

}  // namespace

std::size_t DelayRounder::next(double delay_ms, std::size_t least, std::size_t most) {
  const double wanted = owed_ + delay_ms / unit_ms_;
  const double rounded = std::round(wanted);
  owed_ = wanted - rounded;
  return static_cast<std::size_t>(std::clamp(rounded, static_cast<double>(least), static_cast<double>(most)));
}

Array copy_of_region(const Array& pixels, const Region& region) {
  const PixelLayout whole = layout_of(pixels);
  Array part = make_pixels({region.width, region.height, whole.channels, whole.depth});
  for (std::size_t y = 0; y < region.height; ++y)
    pixels.read(((region.top + y) * whole.width + region.left) * whole.channels, part.row(y));
  return part;
}

Region changed_region(const Array& before, const Array& after) {
  const PixelLayout layout = layout_of(after);
  std::size_t left = layout.width;
  std::size_t top = layout.height;
  std::size_t right = 0;
  std::size_t bottom = 0;
  for (std::size_t y = 0; y < layout.height; ++y) {
    const ByteView old_row = before.row(y);
    const ByteView row = after.row(y);
    const auto first = std::ranges::mismatch(row, old_row).in1;
    if (first == row.end()) continue;
    const auto last = std::mismatch(row.rbegin(), row.rend(), old_row.rbegin()).first;
    left = std::min(left, narrow<std::size_t>(first - row.begin()) / layout.pixel_bytes());
    right = std::max(right, ceil_div(narrow<std::size_t>(row.rend() - last), layout.pixel_bytes()));
    top = std::min(top, y);
    bottom = y + 1;
  }
  return bottom == 0 ? Region{0, 0, 1, 1} : Region{left, top, right - left, bottom - top};
}

Canvas::Canvas(const PixelLayout& layout) : pixels_(make_pixels(layout)) { std::ranges::fill(pixels_.bytes(), 0); }

void Canvas::draw(const Array& patch, std::size_t left, std::size_t top, Blend blend, Disposal disposal) {
  for (std::size_t y = 0; replacement_ && y < last_.height; ++y)
    std::ranges::copy(replacement_->row(y), row_of(last_, y).begin());
  replacement_.reset();

  const PixelLayout layout = layout_of(pixels_);
  if (left >= layout.width || top >= layout.height) return;
  last_ = {left, top, std::min(layout_of(patch).width, layout.width - left),
           std::min(layout_of(patch).height, layout.height - top)};
  if (disposal != Disposal::Keep) replacement_ = copy_of_region(pixels_, last_);
  if (disposal == Disposal::Clear) std::ranges::fill(replacement_.value().bytes(), 0);

  for (std::size_t y = 0; y < last_.height; ++y) {
    const MutableBytes under = row_of(last_, y);
    const ByteView over = patch.row(y).first(under.size());
    if (blend == Blend::Replace) {
      std::ranges::copy(over, under.begin());
    } else if (layout.depth == Depth::U8) {
      blend_over(over, under, layout.channels);
    } else {
      blend_over(view_as<std::uint16_t>(over), mutable_view_as<std::uint16_t>(under), layout.channels);
    }
  }
}

Array Canvas::snapshot(bool with_alpha, const DecodeOptions& options) const {
  if (!with_alpha) return without_alpha(pixels_, options);
  Array copy = options.make_pixels(layout_of(pixels_));
  pixels_.read(0, copy.bytes());
  return copy;
}

MutableBytes Canvas::row_of(const Region& region, std::size_t y) const {
  const std::size_t pixel_bytes = layout_of(pixels_).pixel_bytes();
  return pixels_.row(region.top + y).subspan(region.left * pixel_bytes, region.width * pixel_bytes);
}

}  // namespace gpuc
