#include "image/gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>

#include "base/checked.hpp"

namespace gpuc::image {
namespace {

double bell(std::int64_t distance, double sigma) {
  return std::exp(-0.5 * std::pow(static_cast<double>(distance) / sigma, 2));
}

// The bell at `count` distances that are `spacing` apart, scaled to add up to 1.
std::vector<double> bell_weights(std::int64_t first, std::int64_t spacing, std::int64_t count, double sigma) {
  std::vector<double> weights;
  weights.reserve(narrow<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i) weights.push_back(bell(first + i * spacing, sigma));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

// Gives where they start.
std::uint32_t add_weights(Filter& filter, std::span<const double> weights) {
  const auto start = narrow<std::uint32_t>(filter.weights.size());
  for (const double weight : weights) filter.weights.push_back(static_cast<float>(weight));
  return start;
}

Filter direct_blur(Axis axis, std::size_t length, double sigma) {
  const auto radius = static_cast<std::int32_t>(std::ceil(4 * sigma));
  Filter filter{.axis = axis, .input_length = length};
  add_weights(filter, bell_weights(-radius, 1, 2 * radius + 1, sigma));
  for (std::size_t i = 0; i < length; ++i)
    filter.taps.push_back({narrow<std::int32_t>(i) - radius, narrow<std::uint32_t>(filter.weights.size()), 0});
  return filter;
}

// A Gaussian is two narrower ones in turn. After the first, the picture is so smooth that a sample in every `spacing`
// pixels holds all of it. So the first is found only there, and the second interpolates. The error from that is under
// 1e-4 of full scale.
class SampledBlur {
 public:
  static std::int64_t spacing_for(double sigma) { return static_cast<std::int64_t>(sigma / 1.5); }

  explicit SampledBlur(double whole_sigma)
      : sigma_(whole_sigma / std::numbers::sqrt2),
        spacing_(spacing_for(whole_sigma)),
        radius_(static_cast<std::int64_t>(std::ceil(4.5 * sigma_))),
        margin_((radius_ + spacing_ - 1) / spacing_) {}

  // Sample j lies at pixel (j - margin) * spacing, so they run past both edges.
  Filter down(Axis axis, std::size_t length) const {
    Filter filter{.axis = axis, .input_length = length};
    const std::vector<double> whole = bell_weights(-radius_, 1, 2 * radius_ + 1, sigma_);
    const auto last = narrow<std::int64_t>(length) - 1;
    std::optional<std::uint32_t> whole_at;
    for (std::int64_t j = 0; j < samples_for(length); ++j) {
      const std::int64_t first = (j - margin_) * spacing_ - radius_;
      const std::int64_t begin = std::clamp<std::int64_t>(first, 0, last);
      const auto count = narrow<std::uint32_t>(std::clamp<std::int64_t>(first + 2 * radius_, 0, last) - begin + 1);
      if (count == whole.size()) {
        if (!whole_at) whole_at = add_weights(filter, whole);
        filter.taps.push_back({narrow<std::int32_t>(begin), count, *whole_at});
        continue;
      }
      // The edge pixel gets the weight of all those beyond it.
      std::vector<double> folded(count);
      for (std::int64_t at = first; const double weight : whole)
        folded[static_cast<std::size_t>(std::clamp<std::int64_t>(at++, 0, last) - begin)] += weight;
      filter.taps.push_back({narrow<std::int32_t>(begin), count, add_weights(filter, folded)});
    }
    return filter;
  }

  Filter up(Axis axis, std::size_t length) const {
    Filter filter{.axis = axis, .input_length = narrow<std::size_t>(samples_for(length))};
    const std::int64_t count = 2 * margin_ + 1;
    for (std::int64_t i = 0; i < narrow<std::int64_t>(length); ++i) {
      const std::int64_t nearest = (i + spacing_ / 2) / spacing_;
      if (i < spacing_) add_weights(filter, bell_weights((nearest - margin_) * spacing_ - i, spacing_, count, sigma_));
      filter.taps.push_back(
          {narrow<std::int32_t>(nearest), narrow<std::uint32_t>(count), narrow<std::uint32_t>(i % spacing_ * count)});
    }
    return filter;
  }

 private:
  std::int64_t samples_for(std::size_t length) const {
    return (narrow<std::int64_t>(length) - 1 + spacing_ / 2) / spacing_ + 2 * margin_ + 1;
  }

  double sigma_;
  std::int64_t spacing_;
  std::int64_t radius_;
  std::int64_t margin_;  // In samples.
};

}  // namespace

std::vector<Filter> direct_gaussian_blur(const Size& size, double sigma) {
  return {direct_blur(X, size[X], sigma), direct_blur(Y, size[Y], sigma)};
}

std::vector<Filter> gaussian_blur(const Size& size, double sigma) {
  constexpr std::int64_t least_spacing = 3;
  if (SampledBlur::spacing_for(sigma) < least_spacing) return direct_gaussian_blur(size, sigma);
  const SampledBlur blur(sigma);
  return {blur.down(X, size[X]), blur.down(Y, size[Y]), blur.up(X, size[X]), blur.up(Y, size[Y])};
}

}  // namespace gpuc::image
