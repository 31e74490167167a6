#include "io/codecs/no_data.hpp"

#include <algorithm>
#include <cmath>

#include "array/marker.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/integer_samples.hpp"
#include "io/metadata/gdal_tags.hpp"

namespace gpuc {
namespace {

template <class Sample>
bool is_marked(std::span<Sample> pixel, std::remove_const_t<Sample> marker) {
  return std::ranges::all_of(pixel, [&](auto sample) { return passes_for_marker(sample, marker); });
}

template <class Sample>
Sample next_to(Sample marker) {
  if constexpr (std::integral<Sample>) {
    return static_cast<Sample>(marker > 0 ? marker - 1 : marker + 1);
  } else {
    return marker == 0 ? std::numeric_limits<Sample>::min() : marker * static_cast<Sample>(0.999999);
  }
}

std::shared_ptr<const NoData> find_no_data(const Image& image, double marker) {
  const PixelLayout& layout = image.layout();
  if (layout.has_alpha() || image.colour.model != ColourModel::Rgb) return nullptr;
  Array stored = stored_samples(image);
  if (image.indexed) stored = image.indexed->indices;
  NoData no_data{marker, std::vector<bool>(layout.width * layout.height)};
  with_element(stored.dtype(), [&]<class Sample>(Sample) {
    if constexpr (std::is_arithmetic_v<Sample>) {
      const std::optional value = marker_as<Sample>(marker);
      const std::span<const Sample> samples = view_as<Sample>(stored.bytes());
      const std::size_t channels = samples.size() / no_data.cells.size();
      for (std::size_t i = 0; value && i < no_data.cells.size(); ++i)
        no_data.cells[i] = is_marked(samples.subspan(i * channels, channels), *value);
    }
  });
  const bool has_any = std::ranges::count(no_data.cells, true) > 0;
  return has_any ? std::make_shared<const NoData>(std::move(no_data)) : nullptr;
}

// NaN, or an end of the type that no pixel outside the mask has.
std::optional<double> spare_marker(const Image& image, ByteView mask) {
  if (image.no_data) return image.no_data->marker;
  if (!image.integers) return NAN;
  const int bits = std::min(narrow<int>(8 * size_of(image.integers->dtype())), 53);
  const bool has_sign = is_signed(image.integers->dtype());
  for (const double end : {has_sign ? -std::exp2(bits - 1) : 0, std::exp2(has_sign ? bits - 1 : bits) - 1}) {
    const std::shared_ptr<const NoData> taken = find_no_data(image, end);
    bool is_spare = true;
    for (std::size_t i = 0; taken && i < mask.size(); ++i) is_spare &= mask[i] == 0 || !taken->cells[i];
    if (is_spare) return end;
  }
  return std::nullopt;
}

}  // namespace

void declare_no_data(Image& image, double marker) {
  // Samples of fewer bits have been stretched to fill their type.
  const double full = std::exp2(static_cast<int>(image.layout().depth)) - 1;
  if (image.maximum && image.layout().depth != Depth::F32) marker = std::round(marker * full / *image.maximum);
  image.no_data = find_no_data(image, marker);
  Exif tags = Exif::parse(image.metadata.exif).value_or(Exif());
  set_gdal_no_data(tags, marker);
  image.metadata.exif = tags.serialise();
}

bool apply_mask(Image& image, ByteView mask) {
  const PixelLayout layout = image.layout();
  if (layout.has_alpha() || image.colour.model != ColourModel::Rgb) return false;
  NoData gaps{0, image.no_data ? image.no_data->cells : std::vector<bool>(mask.size())};
  for (std::size_t i = 0; i < mask.size(); ++i) gaps.cells[i] = gaps.cells[i] || mask[i] == 0;
  if (layout.depth != Depth::F32 && !image.integers) {
    image.pixels = no_data_as_alpha(image.pixels, gaps);
    image.no_data = nullptr;
    if (std::exchange(image.indexed, nullptr)) image.omissions.emplace_back("its palette");
    return true;
  }
  const std::optional<double> marker = spare_marker(image, mask);
  if (!marker) return false;
  gaps.marker = *marker;
  if (image.integers) {
    Array samples(image.integers->dtype(), image.integers->shape());
    std::ranges::copy(image.integers->bytes(), samples.bytes().begin());
    write_no_data(gaps, samples.dtype(), samples.bytes());
    set_integer_samples(image, std::move(samples), {.max_pixels = mask.size()});
  } else {
    write_no_data(gaps, DType::F32, image.pixels.bytes());
    if (image.doubles) write_no_data(gaps, DType::F64, image.doubles->bytes());
  }
  declare_no_data(image, *marker);
  return true;
}

Array no_data_as_alpha(const Array& pixels, const NoData& no_data) {
  PixelLayout layout = layout_of(pixels);
  const std::size_t colours = layout.channels++;
  Array result = make_pixels(layout);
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

std::vector<bool> take_alpha_as_no_data(Array& pixels) {
  const std::size_t channels = layout_of(pixels).channels;
  std::vector<bool> cells(layout_of(pixels).width * layout_of(pixels).height);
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
