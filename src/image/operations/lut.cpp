// A .cube table, applied to the values as they are stored, which is what video tools do.

#include "image/operation.hpp"
#include "io/cube.hpp"

namespace gpuc::image {
namespace {

using Table = Cube::Table;

Step::Shader shader_for(std::string function, const Table& table) {
  Triple scale{};
  for (std::size_t i = 0; i < scale.size(); ++i)
    scale.at(i) = 1 / (static_cast<double>(table.high.at(i)) - table.low.at(i));
  return Step::shader_in("lut", std::move(function), parameters_of(table.size, table.low, scale, table.values));
}

// The cell that a value falls in along one channel's axis, and how far into it.
template <class Real>
std::pair<std::size_t, Real> locate(const Table& table, std::size_t channel, Real value) {
  const Real low = table.low[channel];
  const Real place = to_unit((value - low) / (table.high[channel] - low)) * static_cast<Real>(table.size - 1);
  const std::size_t cell = std::min(static_cast<std::size_t>(place), table.size - 2);
  return {cell, place - static_cast<Real>(cell)};
}

template <class Real>
Rgba<Real> through_curves(const Table& table, const Rgba<Real>& c) {
  const auto look_up = [&](std::size_t channel, Real value) {
    const auto [cell, fraction] = locate(table, channel, value);
    return table.values[3 * cell + channel] * (1 - fraction) + table.values[3 * cell + 3 + channel] * fraction;
  };
  return {look_up(0, c.r), look_up(1, c.g), look_up(2, c.b), c.a};
}

// Tetrahedral: from the cell's first corner to its last, along the axes in order of falling fraction.
template <class Real>
Rgba<Real> through_lattice(const Table& table, const Rgba<Real>& c) {
  std::array<std::pair<Real, std::size_t>, 4> moves{
      {{c.r, 3}, {c.g, 3 * table.size}, {c.b, 3 * table.size * table.size}, {0, 0}}};
  std::size_t corner = 0;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const auto [cell, fraction] = locate(table, channel, moves[channel].first);
    corner += cell * moves[channel].second;
    moves[channel].first = fraction;
  }
  for (const std::size_t i : {0U, 1U, 0U}) {
    if (moves[i].first < moves[i + 1].first) std::swap(moves[i], moves[i + 1]);
  }
  Rgba<Real> sum{0, 0, 0, c.a};
  Real left = 1;
  for (const auto& [fraction, stride] : moves) {
    const Real weight = std::exchange(left, fraction) - fraction;
    sum = {sum.r + weight * table.values[corner], sum.g + weight * table.values[corner + 1],
           sum.b + weight * table.values[corner + 2], c.a};
    corner += stride;
  }
  return sum;
}

// Grey is looked up only among the rows `step` apart: all of a 1D table, or a 3D one's diagonal.
bool keeps_grey(const Table& table, std::size_t step) {
  const auto is_grey = [](const float* rgb) {
    return std::abs(rgb[0] - rgb[1]) < 1e-5F && std::abs(rgb[0] - rgb[2]) < 1e-5F;
  };
  for (std::size_t i = 0; i < table.size; ++i) {
    if (!is_grey(&table.values[3 * i * step])) return false;
  }
  return is_grey(table.low.data()) && is_grey(table.high.data());
}

class Lut final : public Operation {
 public:
  Lut() : Operation({.order = 50, .colour_only = true}) {}

  std::vector<Parameter*> parameters() override { return {&file_}; }

  void prepare(const ReadFile& read) override {
    for (const std::string& file : file_.texts()) add_steps(parse_cube(read(file), file));
  }

  void plan(Plan& plan) const override {
    for (const StepPointer& step : steps_) plan.add(step, plan.stored(), plan.stored());
    plan.facts.coloured |= colours_;
  }

 private:
  void add_steps(const Cube& cube) {
    const auto& [curves, lattice] = cube;
    if (curves.size > 0) {
      const auto cpu_path = [table = curves](const auto& run) {
        run.map([&](const auto& c) { return through_curves(table, c); });
      };
      steps_.push_back(make_step(shader_for("lut_1d", curves), cpu_path, Step::Scope::Channel));
    }
    if (lattice.size > 0) {
      steps_.push_back(make_step(shader_for("lut_3d", lattice), [table = lattice](const auto& run) {
        run.map([&](const auto& c) { return through_lattice(table, c); });
      }));
    }
    colours_ |= !keeps_grey(curves, 1) || !keeps_grey(lattice, 1 + lattice.size + lattice.size * lattice.size);
  }

  Setting<std::string> file_ =
      text_setting({"lut", Parameter::Kind::Path, "FILE.cube", "Apply a 1D or 3D look-up table; may repeat", {}, true});
  std::vector<StepPointer> steps_;
  bool colours_ = false;
};

}  // namespace

std::unique_ptr<Operation> make_lut() { return std::make_unique<Lut>(); }

}  // namespace gpuc::image
