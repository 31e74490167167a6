// Non-local means (Buades, Coll and Morel); docs/photos.md has the formula.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

// The same as in shaders/imgproc/denoise.glsl.
constexpr std::ptrdiff_t search_radius = 4;
constexpr double full_weight_distance = 0.5;
constexpr double luma_limit = 3;
constexpr double chroma_limit = 9;

constexpr double sigma_at_full_amount = 25.0 / 255;
constexpr std::size_t denoise_margin = search_radius + 1;
// It reads three times as many, but nearly all from the nearest cache.
constexpr std::size_t denoise_taps = 100;

// Denoises a short run at a time. Its neighbourhood is held as planes, so that the loops over it vectorise.
template <class Real>
class NonLocalMeans {
 public:
  static constexpr std::size_t run_length = 64;

  NonLocalMeans(const Neighbours<Real>& input, const Size& position, std::size_t length) {
    const auto start = [&](Axis axis) { return static_cast<std::ptrdiff_t>(position[axis]) - search_radius - 1; };
    for (std::size_t y = 0; y < rows_.size(); ++y) {
      for (std::size_t x = 0; x < length + 2 * denoise_margin; ++x) {
        const Rgba<Real>& c =
            input.at(start(X) + static_cast<std::ptrdiff_t>(x), start(Y) + static_cast<std::ptrdiff_t>(y));
        rows_[y][0][x] = c.r;
        rows_[y][1][x] = c.g;
        rows_[y][2][x] = c.b;
        rows_[y][3][x] = c.a;
      }
    }
  }

  // `scale` turns a patch's sum of squared differences into a distance.
  void denoise(Real scale, std::span<Rgba<Real>> run) const {
    Sums for_luma{};
    Sums for_chroma{};
    for (std::size_t top = 0; top <= 2 * search_radius; ++top) {
      for (std::size_t left = 0; left <= 2 * search_radius; ++left) {
        const auto columns = column_differences(left, top);
        const Row& candidates = rows_[top + 1];
        for (std::size_t x = 0; x < run_length; ++x) {
          const Real distance = scale * (columns[x] + columns[x + 1] + columns[x + 2]);
          const Real alpha = candidates[3][left + 1 + x];
          const Real luma_weight = alpha * weight_at(distance, luma_limit);
          const Real chroma_weight = alpha * weight_at(distance, chroma_limit);
          for (std::size_t channel = 0; channel < 3; ++channel) {
            for_luma[channel][x] += luma_weight * candidates[channel][left + 1 + x];
            for_chroma[channel][x] += chroma_weight * candidates[channel][left + 1 + x];
          }
          for_luma[3][x] += luma_weight;
          for_chroma[3][x] += chroma_weight;
        }
      }
    }
    for (std::size_t x = 0; x < run.size(); ++x) run[x] = result_at(x, for_luma, for_chroma);
  }

 private:
  using Row = std::array<std::array<Real, run_length + 2 * denoise_margin>, 4>;
  using Sums = std::array<std::array<Real, run_length>, 4>;  // The last is that of the weights.

  static Real weight_at(Real distance, double limit) {
    const Real nearness = to_unit((Real(limit) - distance) * Real(1 / (limit - full_weight_distance)));
    return nearness * nearness * nearness * nearness;
  }

  // Between each column of the run's own patches, and that of the patches with this corner.
  std::array<Real, run_length + 2> column_differences(std::size_t left, std::size_t top) const {
    std::array<Real, run_length + 2> sums{};
    for (std::size_t y = 0; y < 3; ++y) {
      const Row& own = rows_[search_radius + y];
      const Row& other = rows_[top + y];
      for (std::size_t x = 0; x < sums.size(); ++x) {
        const auto squared = [&](std::size_t channel) {
          const Real difference = own[channel][search_radius + x] - other[channel][left + x];
          return difference * difference;
        };
        sums[x] += squared(0) + squared(1) + squared(2);
      }
    }
    return sums;
  }

  Rgba<Real> result_at(std::size_t x, const Sums& for_luma, const Sums& for_chroma) const {
    const auto colour_in = [](const auto& planes, std::size_t at) {
      return Rgba<Real>{planes[0][at], planes[1][at], planes[2][at], planes[3][at]};
    };
    const Rgba<Real> own = colour_in(rows_[denoise_margin], denoise_margin + x);
    if (!(for_luma[3][x] > Real(1e-6))) return own;
    const Rgba<Real> luma = unpremultiplied(colour_in(for_luma, x));
    const Rgba<Real> chroma = unpremultiplied(colour_in(for_chroma, x));
    const Real lift = (luma.r + luma.g + luma.b - chroma.r - chroma.g - chroma.b) / 3;
    return {chroma.r + lift, chroma.g + lift, chroma.b + lift, own.a};
  }

  std::array<Row, 2 * denoise_margin + 1> rows_{};
};

class Denoise final : public Operation {
 public:
  Denoise() : Operation({.order = 25}) {}

  std::vector<Parameter*> parameters() override { return {&amount_}; }

  void plan(Plan& plan) const override {
    constexpr double samples_in_a_patch = 27;
    if (*amount_ == 0) return;
    const double sigma = std::max(*amount_, 1e-3) * sigma_at_full_amount;
    const double scale = 1 / (2 * sigma * sigma * samples_in_a_patch);
    const auto cpu_path = [scale]<class Real>(const Neighbours<Real>& input, const Run<Real>& run) {
      constexpr std::size_t most = NonLocalMeans<Real>::run_length;
      for (std::size_t x = 0; x < run.pixels.size(); x += most) {
        const std::span part = run.pixels.subspan(x, std::min(most, run.pixels.size() - x));
        NonLocalMeans<Real>(input, {run.position[X] + x, run.position[Y]}, part.size()).denoise(Real(scale), part);
      }
    };
    const Gather::Footprint footprint{
        .input_size = plan.size(), .output_size = plan.size(), .radius = denoise_margin, .taps = denoise_taps};
    plan.add(make_gather(Step::shader_in("denoise", "denoise", parameters_of(scale)), footprint, cpu_path),
             plan.perceptual_encoding());
  }

 private:
  Setting<double> amount_ = number_setting("denoise", "Remove noise, keeping edges", {0, 1, 0});
};

}  // namespace

std::unique_ptr<Operation> make_denoise() { return std::make_unique<Denoise>(); }

}  // namespace gpuc::image
