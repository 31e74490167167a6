#include "image/sample_range.hpp"

#include <algorithm>

#include "array/element.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/codecs/integer_samples.hpp"

namespace gpuc::image {
namespace {

std::size_t colours_in(const PixelLayout& layout) { return layout.has_colour() ? 3 : 1; }

// Calls `work` with a span of the values as the file stored them, or as Array scaled them.
template <class Work>
void with_stored_samples(const Image& image, const Work& work) {
  const Array stored = stored_samples(image);
  with_element(stored.dtype(), [&]<class Element>(Element) {
    if constexpr (std::is_arithmetic_v<Element>) work(view_as<Element>(stored.bytes()));
  });
}

// Calls `visit` for the colour samples of every `step`th pixel that has data.
template <class Samples, class Visit>
void for_each_colour(Samples samples, const Image& image, std::size_t step, const Visit& visit) {
  const PixelLayout& layout = image.layout();
  for (std::size_t pixel = 0; pixel < layout.width * layout.height; pixel += step) {
    if (image.no_data && image.no_data->cells[pixel]) continue;
    for (const auto sample : samples.subspan(pixel * layout.channels, colours_in(layout)))
      visit(static_cast<double>(sample));
  }
}

void include_in(Spread::Extent& extent, double value) {
  if (std::isfinite(value)) extent = {std::min(extent.least, value), std::max(extent.most, value)};
}

// Narrow signed integers often have a no-data marker at black that the file does not declare.
// For the others, black is a value like any other.
Spread spread_of(const Image& image, std::size_t step, bool black_is_inner) {
  constexpr double overshoot = 0.02;  // As filters leave it.
  Spread spread;
  double count = 0;
  with_samples(image.pixels, [&]<class Sample>(std::span<Sample> samples) {
    for_each_colour(samples, image, step, [&](double sample) {
      const double value = sample / full_scale<Sample>;
      if (std::isnan(value)) return;
      ++count;
      include_in(spread.all, value);
      if (value < 0.999 && (value > 0 || (value == 0 && black_is_inner))) include_in(spread.inner, value);
      spread.below_black += value < 0 ? 1 : 0;
      spread.at_black += value == 0 ? 1 : 0;
      spread.at_white += std::abs(value - 1) < 1e-6 ? 1 : 0;
      spread.above_white += value > 1 + overshoot ? 1 : 0;
    });
  });
  for (double* share : {&spread.below_black, &spread.at_black, &spread.at_white, &spread.above_white})
    *share /= std::max(count, 1.0);
  // A dark background that filters have taken just below zero is still black.
  if (spread.all.least > -overshoot * std::min(spread.all.most, 1.0))
    spread.at_black += std::exchange(spread.below_black, 0);
  return spread;
}

bool is_narrow_signed(const std::optional<DType>& type) { return type && size_of(*type) <= 2; }

// The least part of the scale over which a picture can still be made out.
double least_visible_width(const std::optional<DType>& type) { return is_narrow_signed(type) ? 0.125 : 0.01; }

}  // namespace

SampleRange SampleRange::parse(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, ':');
  const auto end = [&](std::size_t i) { return ends.size() == 2 ? parse_number(ends[i]).value_or(NAN) : NAN; };
  const SampleRange range{end(0), end(1)};
  if (!std::isnormal(range.white - range.black)) fail_usage("expected two different numbers as A:B, not '{}'", text);
  return range;
}

Array stretch(const Image& image, const SampleRange& range, std::size_t threads) {
  if (image.colour.model != ColourModel::Rgb || image.colour.hdr)
    fail("--range is for grey and RGB, not CMYK, Lab or HDR");
  PixelLayout layout = image.layout();
  layout.depth = Depth::F32;
  Array result = make_pixels(layout);
  const std::span<float> values = mutable_view_as<float>(result.bytes());
  with_stored_samples(image, [&]<class Sample>(std::span<const Sample> samples) {
    constexpr auto full = static_cast<double>(std::is_integral_v<Sample> ? std::numeric_limits<Sample>::max() : 1);
    // A 12-bit value, for one, was scaled to 16 bits as it was read.
    const bool was_scaled = image.maximum && *image.maximum != full;
    const double gain = 1 / (range.white - range.black);
    parallel_ranges(layout.width * layout.height, 64 * kibibyte, threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin * layout.channels; first < end * layout.channels; first += layout.channels) {
        for (std::size_t channel = 0; channel < layout.channels; ++channel) {
          const auto sample = static_cast<double>(samples[first + channel]);
          const double stored = was_scaled ? std::round(sample * *image.maximum / full) : sample;
          const double value = channel < colours_in(layout) ? (stored - range.black) * gain : sample / full;
          values[first + channel] = static_cast<float>(std::clamp(value, 0.0, 1.0));
        }
      }
    });
  });
  return result;
}

RangeCheck::RangeCheck(const Image& source, std::size_t step)
    : integer_type_(source.integers ? std::optional(source.integers->dtype()) : std::nullopt),
      source_(spread_of(source, step, !is_narrow_signed(integer_type_))) {
  Spread::Extent stored;
  with_stored_samples(source, [&](auto samples) {
    for_each_colour(samples, source, step, [&](double value) { include_in(stored, value); });
  });
  stored_ = {stored.least, stored.most};
}

std::optional<RangeCheck> RangeCheck::of(const Image& source) {
  const PixelLayout& layout = source.layout();
  if ((layout.depth != Depth::F32 && !source.integers) || source.colour.model != ColourModel::Rgb) return std::nullopt;
  // A sample of an ordinary picture shows that it is one.
  const RangeCheck sample(source, layout.width * layout.height / (64 * kibibyte) | 1);
  const Spread& seen = sample.source_;
  const bool is_in_range = seen.below_black + seen.above_white < 0.25 * (1 - seen.at_black);
  if (is_in_range && seen.inner.width() > least_visible_width(sample.integer_type_)) return std::nullopt;
  return RangeCheck(source, 1);
}

// A background of zeros does not count.
bool RangeCheck::mostly_clips(const Spread& result) const {
  const double too_bright = std::min(source_.above_white, result.at_white);
  const double too_dark = std::clamp(result.at_black - source_.at_black, 0.0, source_.below_black);
  return too_bright + too_dark > 0 && too_bright + too_dark >= 0.499 * (1 - source_.at_black);
}

bool RangeCheck::flattens(const Spread& result) const {
  const double least = least_visible_width(integer_type_);
  const double rounding_noise = integer_type_ ? 0 : 1e-4 * std::abs(source_.all.most);
  const auto vanishes = [&](const Spread::Extent& before, const Spread::Extent& after) {
    return before.width() > rounding_noise && before.width() < least && after.width() < least;
  };
  // Floats cannot tell large integers apart that differ by little.
  const bool has_merged = integer_type_ && source_.all.width() == 0 && stored_.white > stored_.black;
  return has_merged || vanishes(source_.all, result.all) || (integer_type_ && vanishes(source_.inner, result.inner));
}

void RangeCheck::require_kept_in(const Image& result) const {
  const Depth depth = result.layout().depth;
  const Spread spread = spread_of(result, 1, !is_narrow_signed(integer_type_));
  const bool holds_all = integer_type_ ? result.integers || (is_narrow_signed(integer_type_) &&
                                                             result.layout().sample_bytes() >= size_of(*integer_type_))
                                       : depth == Depth::F32;
  const bool clips = mostly_clips(spread);
  if (!clips && (holds_all || !flattens(spread))) return;
  const double black = stored_.black < stored_.white ? stored_.black : std::min(stored_.black, 0.0);
  const double white = stored_.black < stored_.white ? stored_.white : std::max(stored_.white, 0.0);
  const auto shown = [&](double value) {
    return integer_type_ ? fmt::format("{:.0f}", value) : fmt::format("{}", static_cast<float>(value));
  };
  fail("its values run from {} to {}, so the result would be {}; --range {}:{} maps them to black and white",
       shown(stored_.black), shown(stored_.white), clips ? "mostly clipped" : "one flat tone", shown(black),
       shown(white));
}

}  // namespace gpuc::image
