#include "formats/image/no_data.hpp"

#include <algorithm>
#include <cmath>

#include "formats/element.hpp"
#include "formats/image/alpha.hpp"
#include "formats/image/integer_samples.hpp"

namespace gpuc {
namespace {

// The marker in the samples' own type, if that can hold it.
template <class Sample>
std::optional<Sample> marker_as(double marker) {
  using Limits = std::numeric_limits<Sample>;
  if constexpr (std::integral<Sample>) {
    const bool fits = marker >= static_cast<double>(Limits::min()) && marker < std::exp2(Limits::digits);
    return fits && marker == std::trunc(marker) ? std::optional(static_cast<Sample>(marker)) : std::nullopt;
  } else {
    return static_cast<Sample>(std::isfinite(marker) ? std::clamp<double>(marker, Limits::lowest(), Limits::max())
                                                     : marker);
  }
}

template <class Sample>
bool is_marked(std::span<Sample> pixel, std::remove_const_t<Sample> marker) {
  return std::ranges::all_of(pixel, [&](auto sample) {
    return sample == marker || (std::isnan(static_cast<double>(sample)) && std::isnan(static_cast<double>(marker)));
  });
}

template <class Sample>
Sample next_to(Sample marker) {
  if constexpr (std::integral<Sample>) {
    return static_cast<Sample>(marker > 0 ? marker - 1 : marker + 1);
  } else {
    return std::nextafter(marker, static_cast<Sample>(marker > 0 ? 0 : 1));
  }
}

}  // namespace

std::shared_ptr<const NoData> find_no_data(const Image& image, double marker) {
  const PixelLayout& layout = image.pixels.layout;
  if (layout.has_alpha() || image.colour.model != ColourModel::Rgb) return nullptr;
  StoredSamples stored = stored_samples(image);
  if (image.indexed) stored = {image.indexed->indices.dtype(), image.indexed->indices.bytes()};
  NoData no_data{marker, std::vector<bool>(layout.width * layout.height)};
  with_element(stored.dtype, [&]<class Sample>(Sample) {
    if constexpr (std::is_arithmetic_v<Sample>) {
      const bool was_scaled = image.maximum && !image.integers;
      const std::optional value =
          marker_as<Sample>(was_scaled ? std::round(marker * full_scale<Sample> / *image.maximum) : marker);
      const std::span<const Sample> samples = view_as<Sample>(stored.bytes);
      const std::size_t channels = samples.size() / no_data.cells.size();
      for (std::size_t i = 0; value && i < no_data.cells.size(); ++i)
        no_data.cells[i] = is_marked(samples.subspan(i * channels, channels), *value);
    }
  });
  const bool has_any = std::find(no_data.cells.begin(), no_data.cells.end(), true) != no_data.cells.end();
  return has_any ? std::make_shared<const NoData>(std::move(no_data)) : nullptr;
}

Pixels no_data_as_alpha(const Pixels& pixels, const NoData& no_data) {
  PixelLayout layout = pixels.layout;
  const std::size_t colours = layout.channels++;
  Pixels result(layout);
  with_samples(result, [&]<class Sample>(std::span<Sample> to) {
    const std::span<const Sample> from = view_as<Sample>(pixels.bytes());
    std::ranges::fill(to, Sample{});
    for (std::size_t i = 0; i < no_data.cells.size(); ++i) {
      if (no_data.cells[i]) continue;
      std::ranges::copy(from.subspan(i * colours, colours), &to[i * layout.channels]);
      to[i * layout.channels + colours] = static_cast<Sample>(full_scale<Sample>);
    }
  });
  return result;
}

std::vector<bool> take_alpha_as_no_data(Pixels& pixels) {
  const std::size_t channels = pixels.layout.channels;
  std::vector<bool> cells(pixels.layout.width * pixels.layout.height);
  with_samples(pixels, [&]<class Sample>(std::span<Sample> samples) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = samples[(i + 1) * channels - 1] < full_scale<Sample> / 2;
  });
  pixels = without_alpha(pixels, {.max_pixels = cells.size()});
  return cells;
}

void write_no_data(const NoData& no_data, DType dtype, MutableBytes samples) {
  with_element(dtype, [&]<class Sample>(Sample) {
    if constexpr (std::is_arithmetic_v<Sample>) {
      const Sample marker = marker_as<Sample>(no_data.marker).value_or(0);
      const std::size_t channels = samples.size() / sizeof(Sample) / no_data.cells.size();
      for (std::size_t i = 0; i < no_data.cells.size(); ++i) {
        const std::span<Sample> pixel = mutable_view_as<Sample>(samples).subspan(i * channels, channels);
        if (no_data.cells[i] || is_marked(pixel, marker))
          std::ranges::fill(pixel, no_data.cells[i] ? marker : next_to(marker));
      }
    }
  });
}

}  // namespace gpuc
