// Turning and flipping. Flips and the nearest quarter turn only change how the first pass indexes the source. What is
// left of the angle is a warp.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

constexpr std::array<Named<Axis>, 2> flips{{{"h", X}, {"v", Y}}};

// A pixel's place in the input is the sum of an entry for its column and one for its row. They are in fixed point,
// since floats would be a thousandth of a pixel out in a large picture.
class PlaceTable {
 public:
  static constexpr int fraction_bits = 20;

  explicit PlaceTable(const Gather::Footprint& footprint) : width_(footprint.output_size[X]) {
    const Affine::Point corner = footprint.to_input({0.5, 0.5});
    const std::array<double, 6>& c = footprint.to_input.c;
    // Places count from the middle of the first pixel.
    for (std::size_t x = 0; x < width_; ++x)
      add({corner[X] - 0.5 + c[1] * static_cast<double>(x), corner[Y] - 0.5 + c[4] * static_cast<double>(x)});
    for (std::size_t y = 0; y < footprint.output_size[Y]; ++y)
      add({c[2] * static_cast<double>(y), c[5] * static_cast<double>(y)});
  }

  // Each entry is the whole parts, across and down, and then the fractions.
  std::shared_ptr<const std::vector<std::uint32_t>> words() const { return words_; }

  template <class Real>
  std::pair<std::ptrdiff_t, Real> whole_and_fraction(Axis axis, std::size_t x, std::size_t y) const {
    const std::uint32_t* column = &(*words_)[4 * x + axis];
    const std::uint32_t* row = &(*words_)[4 * (width_ + y) + axis];
    const std::uint32_t fraction = column[2] + row[2];
    return {static_cast<std::int32_t>(column[0] + row[0] + (fraction >> fraction_bits)),
            static_cast<Real>(fraction % (1U << fraction_bits)) / (1U << fraction_bits)};
  }

 private:
  void add(const Affine::Point& place) {
    const std::array fixed{std::llround(std::ldexp(place[X], fraction_bits)),
                           std::llround(std::ldexp(place[Y], fraction_bits))};
    for (const auto value : fixed) words_->push_back(static_cast<std::uint32_t>(value >> fraction_bits));
    for (const auto value : fixed) words_->push_back(static_cast<std::uint32_t>(value) % (1U << fraction_bits));
  }

  std::size_t width_;
  std::shared_ptr<std::vector<std::uint32_t>> words_ = std::make_shared<std::vector<std::uint32_t>>();
};

template <class Real>
std::array<Real, 4> catmull_rom_weights(Real t) {
  return {((2 - t) * t - 1) * t / 2, ((3 * t - 5) * t * t + 2) / 2, ((4 - 3 * t) * t + 1) * t / 2, (t - 1) * t * t / 2};
}

template <class Real>
void add_weighted(Rgba<Real>& sum, Real weight, const Rgba<Real>& c) {
  sum = {sum.r + weight * c.r, sum.g + weight * c.g, sum.b + weight * c.b, sum.a + weight * c.a};
}

struct Warp {
  PlaceTable places;
  bool interpolates;
  std::optional<Rgba<double>> fill;  // For the corners, premultiplied.

  template <class Real>
  void operator()(const Neighbours<Real>& input, const Run<Real>& run) const {
    for (std::size_t i = 0; i < run.pixels.size(); ++i)
      run.pixels[i] = pixel_at(input, run.position[X] + i, run.position[Y]);
  }

  template <class Real>
  Rgba<Real> pixel_at(const Neighbours<Real>& input, std::size_t column, std::size_t row) const {
    auto [x, across] = places.whole_and_fraction<Real>(X, column, row);
    auto [y, down] = places.whole_and_fraction<Real>(Y, column, row);
    if (!interpolates) {
      x += std::exchange(across, 0) >= Real(0.5) ? 1 : 0;
      y += std::exchange(down, 0) >= Real(0.5) ? 1 : 0;
    }
    const Rgba<Real> c = interpolates ? bicubic(input, x, y, across, down) : input.at(x, y);
    if (!fill) return c;
    const auto coverage = [&](Axis axis, std::ptrdiff_t whole, Real fraction) {
      const auto beyond = static_cast<std::ptrdiff_t>(input.picture_size[axis]);
      return to_unit(std::min(static_cast<Real>(whole + 1) + fraction, static_cast<Real>(beyond - whole) - fraction));
    };
    const Real covered = coverage(X, x, across) * coverage(Y, y, down);
    Rgba<Real> result{};
    if (covered > 0) add_weighted(result, covered, c);
    add_weighted(result, 1 - covered, {Real(fill->r), Real(fill->g), Real(fill->b), Real(fill->a)});
    return result;
  }

  template <class Real>
  static Rgba<Real> bicubic(const Neighbours<Real>& input, std::ptrdiff_t x, std::ptrdiff_t y, Real across, Real down) {
    const std::array column_weights = catmull_rom_weights(across);
    Rgba<Real> sum{};
    for (std::ptrdiff_t row = y - 1; const Real row_weight : catmull_rom_weights(down)) {
      Rgba<Real> line{};
      for (std::ptrdiff_t column = x - 1; const Real weight : column_weights)
        add_weighted(line, weight, input.at(column++, row));
      add_weighted(sum, row_weight, line);
      ++row;
    }
    return sum;
  }
};

Size rotated_size(const Size& size, double radians, bool keeps_corners) {
  const auto width = static_cast<double>(size[X]);
  const auto height = static_cast<double>(size[Y]);
  const double across = width * std::cos(radians) + height * std::abs(std::sin(radians));
  const double down = height * std::cos(radians) + width * std::abs(std::sin(radians));
  const auto side = [](double length) { return std::max<std::size_t>(static_cast<std::size_t>(length), 1); };
  constexpr double slack = 0.05;  // A slight turn is not to change the size.
  if (keeps_corners) return {side(std::ceil(across - slack)), side(std::ceil(down - slack))};
  const double scale = std::min(width / across, height / down);
  return {side(width * scale + slack), side(height * scale + slack)};
}

// Clockwise about the middle.
void add_warp(Plan& plan, double radians) {
  const std::optional<Background>& background = plan.facts.background;
  Size size = rotated_size(plan.size(), radians, background.has_value());
  for (std::size_t& side : size)
    side = background && plan.preferred_side(side) < side ? side + 1 : plan.preferred_side(side);
  if (background) plan.require_allowed(size);
  const auto from_middle = [](const Size& of) {
    return Affine::translation(static_cast<double>(of[X]) / 2, static_cast<double>(of[Y]) / 2);
  };
  const Affine turn{{0, std::cos(radians), std::sin(radians), 0, -std::sin(radians), std::cos(radians)}};
  const Gather::Footprint footprint{plan.size(), size,
                                    from_middle(plan.size()).after(turn).after(from_middle(size).inverse()), 2, 16};

  Warp warp{PlaceTable(footprint), plan.facts.interpolates};
  if (background && (background->is_transparent || !plan.has_alpha())) {
    if (background->is_transparent) {
      plan.gain_alpha();
    } else {
      plan.gain_alpha_over(*background);
    }
    warp.fill = Rgba<double>{};
  } else if (background) {
    // The picture's own alpha is to stay, so the corners cannot wait to be filled.
    const auto [r, g, b] =
        plan.in_own_space(background->colour, warp.interpolates ? plan.mixing_encoding() : plan.encoding());
    plan.facts.coloured |= !background->is_grey();
    warp.fill = {r, g, b, 1};
  }
  const auto [r, g, b, a] = warp.fill.value_or(Rgba<double>{});
  Step::Shader shader =
      Step::shader_in("rotate", "rotate", parameters_of(warp.interpolates, warp.fill.has_value(), r, g, b, a));
  shader.data = warp.places.words();
  plan.warp(make_gather(std::move(shader), footprint, warp));
}

class Rotate final : public Operation {
 public:
  Rotate() : Operation({.order = 15}) {}

  std::vector<Parameter*> parameters() override { return {&degrees_, &flip_}; }

  void plan(Plan& plan) const override {
    constexpr std::array exif_codes{1, 6, 3, 8};
    int quarters = 0;
    double rest = std::remquo(*degrees_, 90, &quarters);
    plan.reframe([&](View& view) {
      view.orient(exif_codes.at(static_cast<unsigned>(quarters) % 4));
      for (const Axis axis : flip_.each()) {
        view.flip(axis);
        rest = -rest;  // The warp now comes after the flip.
      }
    });
    if (rest != 0) add_warp(plan, rest * std::numbers::pi / 180);
  }

 private:
  Setting<double> degrees_ =
      number_setting("rotate", "Turn clockwise by so many degrees; --background keeps the corners", {-360, 360, 0});
  Setting<Axis> flip_{{"flip", Parameter::Kind::Text, "h|v", "Mirror left to right, or top to bottom; may repeat",
                       names_in(flips), true},
                      X,
                      [](std::string_view text) { return parse_choice(flips, text); }};
};

}  // namespace

std::unique_ptr<Operation> make_rotate() { return std::make_unique<Rotate>(); }

}  // namespace gpuc::image
