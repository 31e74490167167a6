// Shadows and highlights. A pixel's gain follows the tone of its surroundings, so detail keeps its contrast. That tone
// is a bilateral filter's, which does not cross strong edges, and so leaves no halo. The gains are held in a bilateral
// grid (Chen, Paris and Durand), which each pixel looks up by its place and its own tone.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

constexpr double cells_along_picture = 16;
constexpr std::size_t tone_cells = 16;
constexpr double most_shadow_stops = 2.5;
constexpr double most_highlight_stops = 1.5;

// Values at the corners of its cells: by row, then column, then tone.
struct GridShape {
  explicit GridShape(const Size& picture) {
    const auto longer = static_cast<double>(std::max(picture[X], picture[Y]));
    for (const Axis axis : {X, Y})
      cells.at(axis) =
          static_cast<std::size_t>(std::ceil(cells_along_picture * static_cast<double>(picture.at(axis)) / longer));
  }

  std::array<std::size_t, 3> strides() const { return {tone_cells + 1, (tone_cells + 1) * (cells[X] + 1), 1}; }
  std::size_t size() const { return strides()[Y] * (cells[Y] + 1); }

  // Calls `visit(index, weight)` for the eight corners around a point, whose coordinates are in 0..1.
  template <class Real, class Visit>
  void for_corners(const std::array<Real, 3>& point, const Visit& visit) const {
    const std::array<std::size_t, 3> stride = strides();
    std::size_t first = 0;
    std::array<std::array<Real, 2>, 3> weights{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Real place = point[axis] * static_cast<Real>(cells[axis]);
      const int cell = std::min(static_cast<int>(place), static_cast<int>(cells[axis]) - 1);
      first += static_cast<std::size_t>(cell) * stride[axis];
      weights[axis] = {static_cast<Real>(cell + 1) - place, place - static_cast<Real>(cell)};
    }
    for (std::size_t corner = 0; corner < 8; ++corner) {
      const std::array side{corner & 1, corner >> 1 & 1, corner >> 2};
      visit(first + side[0] * stride[0] + side[1] * stride[1] + side[2],
            weights[0][side[0]] * weights[1][side[1]] * weights[2][side[2]]);
    }
  }

  std::array<std::size_t, 3> cells{0, 0, tone_cells};
};

// By a binomial filter with a sigma of one cell, along each of these axes in turn.
std::vector<float> blurred(const GridShape& shape, std::vector<float> values, std::initializer_list<std::size_t> axes) {
  constexpr std::array<float, 3> weights{6.0F / 16, 4.0F / 16, 1.0F / 16};
  for (const std::size_t axis : axes) {
    const std::size_t stride = shape.strides().at(axis);
    const std::vector<float> before = values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t place = i / stride % (shape.cells.at(axis) + 1);
      values[i] *= weights[0];
      for (std::size_t away = 1; away < weights.size(); ++away) {
        if (place >= away) values[i] += weights.at(away) * before[i - away * stride];
        if (place + away <= shape.cells.at(axis)) values[i] += weights.at(away) * before[i + away * stride];
      }
    }
  }
  return values;
}

// The nearest values that never fall, by weighted least squares: isotonic regression, by pooling adjacent violators.
void make_rising(std::span<float> values, std::span<const float> weights) {
  struct Pool {
    double mean;
    double weight;
    std::size_t count;
  };
  std::vector<Pool> pools;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Pool pool{values[i], weights[i] + 1e-3, 1};
    for (; !pools.empty() && pools.back().mean > pool.mean; pools.pop_back()) {
      const Pool& before = pools.back();
      const double weight = before.weight + pool.weight;
      pool = {std::lerp(before.mean, pool.mean, pool.weight / weight), weight, before.count + pool.count};
    }
    pools.push_back(pool);
  }
  for (auto next = values.begin(); const Pool& pool : pools)
    next = std::fill_n(next, pool.count, static_cast<float>(pool.mean));
}

// Stops gains from falling so fast with the tone that a lighter pixel could come out darker. The tones that are most
// common nearby move least, or their neighbours would show as halos.
void keep_order_of_tones(std::span<float> gains, std::span<const float> weights) {
  constexpr double steepest_fall = 0.75;  // In stops of gain, for each stop of light.
  std::array<float, tone_cells + 1> room{};
  for (std::size_t i = 0; i < room.size(); ++i)
    room[i] = static_cast<float>(steepest_fall *
                                 std::log2(srgb_to_linear(std::max(static_cast<double>(i), 0.5) / tone_cells)));
  for (std::size_t i = 0; i < gains.size(); ++i) gains[i] += room[i % room.size()];
  for (std::size_t first = 0; first < gains.size(); first += room.size())
    make_rising(gains.subspan(first, room.size()), weights.subspan(first, room.size()));
  for (std::size_t i = 0; i < gains.size(); ++i) gains[i] -= room[i % room.size()];
}

double smoothstep(double from, double to, double value) {
  const double t = to_unit((value - from) / (to - from));
  return t * t * (3 - 2 * t);
}

struct ToneMapping {
  GridShape shape;
  Triple luminance;
  double shadow_stops;
  double highlight_stops;

  template <class Real>
  Real tone_of(const Rgba<Real>& light) const {
    return linear_to_srgb(to_unit(dot(luminance, light)));
  }

  // In stops.
  std::vector<float> gains_for(std::span<const SamplePoint> sample) const {
    std::vector<float> tones(shape.size());
    std::vector<float> weights(shape.size());
    for (const auto& [place, light] : sample) {
      const float tone = tone_of(light);
      shape.for_corners(std::array{place[X], place[Y], tone}, [&](std::size_t i, float weight) {
        tones[i] += weight * tone;
        weights[i] += weight;
      });
    }
    // A sigma of two cells in tone. More would start to show halos.
    const std::vector<float> nearby = blurred(shape, std::move(weights), {X, Y});
    weights = blurred(shape, nearby, {2, 2, 2, 2});
    tones = blurred(shape, std::move(tones), {X, Y, 2, 2, 2, 2});
    // Where the sample has few points, a pixel's surroundings are taken to be like itself.
    const double prior = 0.2 * static_cast<double>(sample.size() + 1) / static_cast<double>(shape.size());
    std::vector<float> gains(shape.size());
    for (std::size_t i = 0; i < gains.size(); ++i) {
      const double own = static_cast<double>(i % (tone_cells + 1)) / tone_cells;
      const double around = (tones[i] + prior * own) / (weights[i] + prior);
      const double stops =
          shadow_stops * (1 - smoothstep(-0.1, 0.65, around)) + highlight_stops * smoothstep(0.35, 1.1, around);
      gains[i] = static_cast<float>(stops);
    }
    keep_order_of_tones(gains, nearby);
    return gains;
  }

  StepPointer step_for(const std::vector<float>& gains) const {
    const auto cpu_path = [*this, gains]<class Real>(const Run<Real>& run) {
      const auto share = [&](Axis axis, std::size_t i) {
        return (static_cast<Real>(run.position[axis] + i) + Real(0.5)) / static_cast<Real>(run.picture_size[axis]);
      };
      for (std::size_t i = 0; i < run.pixels.size(); ++i) {
        Rgba<Real>& c = run.pixels[i];
        Real stops = 0;
        shape.for_corners(std::array{share(X, i), share(Y, 0), tone_of(c)},
                          [&](std::size_t corner, Real weight) { stops += weight * gains[corner]; });
        const Real gain = power(Real(2), stops);
        // The factor goes to 1 as the brightest channel reaches white, so nothing clips and no hue shifts.
        const Real peak = to_unit(std::max(c.r, std::max(c.g, c.b)));
        const Real factor = gain / (gain > 1 ? std::sqrt(1 + (gain * gain - 1) * peak * peak) : 1 + (gain - 1) * peak);
        c = map_colours(c, [&](Real value) { return value * factor; });
      }
    };
    return make_step(Step::shader_in("shadows", "shadows", parameters_of(luminance, shape.cells, gains)), cpu_path);
  }
};

class Shadows final : public Operation {
 public:
  Shadows() : Operation({.order = 38}) {}

  std::vector<Parameter*> parameters() override { return {&shadows_, &highlights_}; }

  void plan(Plan& plan) const override {
    if (*shadows_ == 0.5 && *highlights_ == 0.5) return;
    const ToneMapping mapping{GridShape(plan.size()), plan.space().luminance, (2 * *shadows_ - 1) * most_shadow_stops,
                              (2 * *highlights_ - 1) * most_highlight_stops};
    // The gains belong to places, so an average over frames would trail behind what moves.
    const auto measure = [mapping](auto sample, const auto& /*earlier*/) { return mapping.gains_for(sample); };
    plan.add(Analysis{measure, std::bind_front(&ToneMapping::step_for, mapping)}, Encoding::Linear);
  }

 private:
  Setting<double> shadows_ = number_setting("shadows", "Above 0.5 lifts dark areas, keeping their detail", {0, 1, 0.5});
  Setting<double> highlights_ = number_setting("highlights", "Below 0.5 holds back bright areas", {0, 1, 0.5});
};

}  // namespace

std::unique_ptr<Operation> make_shadows() { return std::make_unique<Shadows>(); }

}  // namespace gpuc::image
