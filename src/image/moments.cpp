#include "image/moments.hpp"

#include <algorithm>
#include <cmath>

#include "array/convert.hpp"

namespace gpuc::image {
namespace {

constexpr std::size_t samples_in_a_part = 1 << 18;

// Integer sums are exact, and the samples of a channel keep to the same lanes for any number of channels.
template <class Sample>
void add_integers(std::span<const Sample> samples, std::span<Moments> channels) {
  using Sum = std::conditional_t<sizeof(Sample) == 1, std::uint32_t, std::uint64_t>;
  constexpr std::size_t lanes = 48;
  std::array<Sum, lanes> sums{};
  std::array<Sum, lanes> squares{};
  for (std::size_t at = 0; at < samples.size(); at += lanes) {
    const std::size_t count = std::min(lanes, samples.size() - at);
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Sum sample = samples[at + lane];
      sums[lane] += sample;
      squares[lane] += sample * sample;
    }
  }
  const std::size_t pixels = samples.size() / channels.size();
  const auto count = static_cast<double>(pixels);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    double sum = 0;
    double square = 0;
    for (std::size_t lane = channel; lane < lanes; lane += channels.size()) {
      sum += static_cast<double>(sums[lane]);
      square += static_cast<double>(squares[lane]);
    }
    constexpr double white = full_scale<Sample>;
    channels[channel].add({count, sum / count / white, std::max(square - sum * sum / count, 0.0) / (white * white)});
  }
}

// `value(i)` is NaN for a sample that is to be left out.
template <class Value>
void add_numbers(std::size_t count, const Value& value, std::span<Moments> channels) {
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const auto for_each_finite = [&](const auto& use) {
      for (std::size_t i = channel; i < count; i += channels.size()) {
        if (const double number = value(i); std::isfinite(number)) use(number);
      }
    };
    Moments part;
    for_each_finite([&](double number) {
      part.count += 1;
      part.mean += number;
    });
    part.mean /= std::max(part.count, 1.0);
    for_each_finite([&](double number) { part.squared_deviations += (number - part.mean) * (number - part.mean); });
    channels[channel].add(part);
  }
}

std::size_t part_size(std::size_t channels) { return ceil_div(samples_in_a_part, channels) * channels; }

}  // namespace

void Moments::add(const Moments& other) {
  if (other.count == 0) return;
  const double gap = other.mean - mean;
  const double share = other.count / (count + other.count);
  squared_deviations += other.squared_deviations + gap * gap * count * share;
  mean += gap * share;
  count += other.count;
}

double Moments::deviation() const { return std::sqrt(squared_deviations / count); }

std::vector<Moments> moments_of(const Image& image) {
  std::vector<Moments> channels(image.layout().channels);
  with_samples(image.pixels, [&]<class Sample>(std::span<Sample> samples) {
    const std::size_t step = part_size(channels.size());
    for (std::size_t first = 0; first < samples.size(); first += step) {
      const std::span<const Sample> part = samples.subspan(first, std::min(step, samples.size() - first));
      if constexpr (std::integral<Sample>) {
        if (!image.no_data) {
          add_integers(part, channels);
          continue;
        }
      }
      const auto value = [&](std::size_t i) {
        const bool is_gap = image.no_data && image.no_data->cells[(first + i) / channels.size()];
        return is_gap ? std::nan("") : part[i] / full_scale<Sample>;
      };
      add_numbers(part.size(), value, channels);
    }
  });
  return channels;
}

std::vector<Moments> moments_of(const AnnotatedArray& array, std::size_t channels) {
  const ArrayInfo& info = array.info();
  const std::size_t size = element_count(info.shape);
  std::vector<Moments> moments(channels);
  for (std::size_t first = 0; first < size; first += part_size(channels)) {
    const std::size_t count = std::min(part_size(channels), size - first);
    Array stored(info.dtype, {count});
    array.values().read(first, stored.bytes());
    Bytes mask(count, 1);
    if (info.mask) info.mask->read(first, mask);
    const Array converted = convert(std::move(stored), DType::F64);
    const std::span<const double> values = converted.values<double>();
    const auto value = [&](std::size_t i) {
      const bool is_marker = info.nodata && (info.dtype == DType::F32 ? values[i] == static_cast<float>(*info.nodata)
                                                                      : values[i] == *info.nodata);
      return mask[i] == 0 || is_marker ? std::nan("") : values[i];
    };
    add_numbers(count, value, moments);
  }
  return moments;
}

}  // namespace gpuc::image
