// SSIM is Wang and others', as scikit-image has it with Gaussian weights: the mean over every channel of every window
// that lies inside the picture.

#include "image/similarity.hpp"

#include <numeric>

#include "base/parallel.hpp"
#include "base/vectorise.hpp"
#include "gpu/arena.hpp"
#include "image/colour.hpp"

namespace gpuc::image {
namespace {

using WindowWeights = std::array<float, similarity_window>;

// The same as in shaders/compare/similarity.comp.
constexpr std::size_t similarity_tile = 16;
constexpr float luminance_constant = 0.01F * 0.01F;
constexpr float contrast_constant = 0.03F * 0.03F;

// Of a part of the picture. Errors are in levels.
template <class Real>
struct SimilaritySums {
  Real ssim = 0;
  Real squared_error = 0;
  Real max_error = 0;
};

WindowWeights window_weights() {
  constexpr float sigma = 1.5F;
  WindowWeights weights{};
  for (float away = -5; float& weight : weights) {
    weight = std::exp(-away * away / (2 * sigma * sigma));
    away += 1;
  }
  const float sum = std::reduce(weights.begin(), weights.end());
  for (float& weight : weights) weight /= sum;
  return weights;
}

std::size_t windows_along(std::size_t side) { return side + 1 - std::min(side + 1, similarity_window); }

template <class Real>
Similarity similarity_from(std::span<const SimilaritySums<Real>> parts, const PixelLayout& layout) {
  SimilaritySums<double> all;
  for (const auto& [ssim, squared_error, max_error] : parts)
    all = {all.ssim + ssim, all.squared_error + squared_error, std::max<double>(all.max_error, max_error)};
  const double white = layout.depth == Depth::F32 ? 1 : std::exp2(static_cast<double>(layout.depth)) - 1;
  const auto samples = static_cast<double>(layout.width * layout.height * layout.channels);
  const auto windows =
      static_cast<double>(windows_along(layout.width) * windows_along(layout.height) * layout.channels);
  // Rounding must not keep the same picture from a perfect score.
  const double ssim = all.max_error == 0 ? 1 : all.ssim / windows;
  return {10 * std::log10(white * white * samples / all.squared_error),
          windows > 0 ? std::optional(ssim) : std::nullopt, all.max_error};
}

// Works down a narrow strip, so that the rows of its windows stay in the cache. Channels stay interleaved.
template <class Sample>
class StripComparer {
 public:
  static constexpr std::size_t length = 256;  // In samples.

  StripComparer(const Array& a, const Array& b)
      : a_(a.values<Sample>()), b_(b.values<Sample>()), layout_(layout_of(a)) {}

  SimilaritySums<double> compare(std::size_t first) {
    const std::size_t row_length = layout_.width * layout_.channels;
    const std::size_t with_windows = windows_along(layout_.width) * layout_.channels;
    const std::size_t windows = std::min(length, with_windows - std::min(with_windows, first));
    for (std::size_t y = 0; y < layout_.height; ++y) {
      const std::size_t at = y * row_length + first;
      add_errors(at, std::min(length, row_length - first));
      if (windows == 0) continue;
      if constexpr (std::floating_point<Sample>) {
        if (y + similarity_window <= layout_.height) add_centred_windows(at, windows);
      } else {
        filter_across(at, windows + (similarity_window - 1) * layout_.channels, rows_[y % similarity_window]);
        if (y + 1 >= similarity_window) add_windows(y + 1 - similarity_window, windows);
      }
    }
    SimilaritySums<double> sums;
    for (std::size_t i = 0; i < length; ++i)
      sums = {sums.ssim + ssim_[i], sums.squared_error + squared_error_[i],
              std::max<double>(sums.max_error, max_error_[i])};
    return sums;
  }

 private:
  // The means of a, b, a^2 + b^2 and a b.
  template <std::size_t size>
  using Moments = std::array<std::array<float, size>, 4>;

  void add_errors(std::size_t at, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const float error = std::abs(static_cast<float>(a_[at + i]) - static_cast<float>(b_[at + i]));
      squared_error_[i] += error * error;
      max_error_[i] = std::max(max_error_[i], error);
    }
  }

  void filter_across(std::size_t at, std::size_t count, Moments<length>& row) {
    constexpr auto unit = static_cast<float>(1 / full_scale<Sample>);
    for (std::size_t i = 0; i < count; ++i) {
      const float a = static_cast<float>(a_[at + i]) * unit;
      const float b = static_cast<float>(b_[at + i]) * unit;
      products_[0][i] = a;
      products_[1][i] = b;
      products_[2][i] = a * a + b * b;
      products_[3][i] = a * b;
    }
    for (std::size_t moment = 0; moment < row.size(); ++moment)
      row[moment] = weighted([&](std::size_t tap) { return &products_[moment][tap * layout_.channels]; });
  }

  void add_windows(std::size_t top, std::size_t count) {
    Moments<length> means;
    for (std::size_t moment = 0; moment < means.size(); ++moment)
      means[moment] = weighted([&](std::size_t tap) { return rows_[(top + tap) % similarity_window][moment].data(); });
    for (std::size_t i = 0; i < count; ++i) {
      const float product = means[0][i] * means[1][i];
      const float squares = means[0][i] * means[0][i] + means[1][i] * means[1][i];
      ssim_[i] += (2 * product + luminance_constant) * (2 * (means[3][i] - product) + contrast_constant) /
                  ((squares + luminance_constant) * (means[2][i] - squares + contrast_constant));
    }
  }

  // Floats may lie far from 0, where a variance that is found from sums of squares would be all rounding error.
  // So each of these windows is measured from its own centre. `at` is the top left sample of the first.
  void add_centred_windows(std::size_t at, std::size_t count) {
    const auto place_of = [&](std::size_t y, std::size_t x) { return at + (y * layout_.width + x) * layout_.channels; };
    const std::size_t centre = place_of(similarity_window / 2, similarity_window / 2);
    std::array<std::array<double, length>, 4> means{};  // As in Moments.
    for (std::size_t y = 0; y < similarity_window; ++y) {
      for (std::size_t x = 0; x < similarity_window; ++x) {
        const double weight = double{weights_[y]} * weights_[x];
        const std::size_t place = place_of(y, x);
        for (std::size_t i = 0; i < count; ++i) {
          const double a = double{a_[place + i]} - a_[centre + i];
          const double b = double{b_[place + i]} - b_[centre + i];
          means[0][i] += weight * a;
          means[1][i] += weight * b;
          means[2][i] += weight * (a * a + b * b);
          means[3][i] += weight * (a * b);
        }
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double variances = means[2][i] - means[0][i] * means[0][i] - means[1][i] * means[1][i];
      const double covariance = means[3][i] - means[0][i] * means[1][i];
      const double a = a_[centre + i] + means[0][i];
      const double b = b_[centre + i] + means[1][i];
      const double luminance = (2 * a * b + luminance_constant) / (a * a + b * b + luminance_constant);
      ssim_[i] += luminance * (2 * covariance + contrast_constant) / (variances + contrast_constant);
    }
  }

  template <class Source>
  std::array<float, length> weighted(const Source& source_of) const {
    std::array<const float*, similarity_window> sources{};
    for (std::size_t tap = 0; tap < similarity_window; ++tap) sources[tap] = source_of(tap);
    std::array<float, length> sums{};
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t tap = 0; tap < similarity_window; ++tap) sums[i] += weights_[tap] * sources[tap][i];
    }
    return sums;
  }

  std::span<const Sample> a_;
  std::span<const Sample> b_;
  PixelLayout layout_;
  WindowWeights weights_ = window_weights();
  Moments<length + 4 * (similarity_window - 1)> products_{};
  std::array<Moments<length>, similarity_window> rows_{};
  std::array<double, length> ssim_{};
  std::array<double, length> squared_error_{};
  std::array<float, length> max_error_{};
};

}  // namespace

Similarity similarity_on_cpu(const Array& a, const Array& b, std::size_t threads) {
  const PixelLayout layout = layout_of(a);
  return with_samples(a, [&]<class Sample>(std::span<Sample>) {
    constexpr std::size_t length = StripComparer<Sample>::length;
    std::vector<SimilaritySums<double>> parts(ceil_div(layout.width * layout.channels, length));
    parallel_for(parts.size(), threads, [&](std::size_t i) {
      vectorised([&] { parts[i] = StripComparer<Sample>(a, b).compare(i * length); });
    });
    return similarity_from<double>(parts, layout);
  });
}

Similarity similarity_on_device(const Context& gpu, const PixelLayout& layout, const Tensor& a, const Tensor& b) {
  struct Parameters {
    std::uint32_t width, height, channels;
    WindowWeights weights;
  };
  const Parameters parameters{narrow<std::uint32_t>(layout.width), narrow<std::uint32_t>(layout.height),
                              narrow<std::uint32_t>(layout.channels), window_weights()};
  const std::size_t tiles = ceil_div(layout.width, similarity_tile) * ceil_div(layout.height, similarity_tile);
  const Tensor sums = suballocate(gpu, std::array{tiles * sizeof(SimilaritySums<float>)})[0];
  const Kernel kernel = gpu.compile(ShaderSource::embedded("compare/similarity.comp"),
                                    {.constants = {{"BITS", static_cast<std::uint32_t>(layout.depth)}}});
  Batch batch = gpu.batch();
  batch.dispatch(kernel, {a, b, sums}, {.groups = Extent(tiles), .push = parameters});
  const Staging parts = download_all(gpu, batch, {&sums, 1})[0];
  batch.submit().wait();
  return similarity_from(view_as<SimilaritySums<float>>(parts.bytes()), layout);
}

Array difference_picture(const Array& a, const Array& b, double max_error) {
  const PixelLayout layout = layout_of(a);
  Array picture = make_pixels({layout.width, layout.height, 3});
  const MutableBytes shown = picture.bytes();
  with_samples(a, [&]<class Sample>(std::span<Sample> first) {
    const std::span<const Sample> second = b.values<Sample>();
    for (std::size_t pixel = 0; pixel < layout.width * layout.height; ++pixel) {
      const std::size_t at = pixel * layout.channels;
      double error = 0;
      for (std::size_t i = at; i < at + layout.channels; ++i)
        error = std::max(error, std::abs(double{1} * first[i] - second[i]));
      // The root keeps small differences in sight beside a large one.
      const double redness = error > 0 ? std::lerp(0.1, 1.0, std::sqrt(error / max_error)) : 0;
      const double grey = std::lerp(0.7, 1.0, to_unit(first[at + (layout.has_colour() ? 1 : 0)] / full_scale<Sample>));
      for (std::size_t channel = 0; channel < 3; ++channel)
        shown[3 * pixel + channel] =
            static_cast<std::uint8_t>(std::lround(255 * std::lerp(grey, channel == 0 ? 1.0 : 0.0, redness)));
    }
  });
  return picture;
}

}  // namespace gpuc::image
