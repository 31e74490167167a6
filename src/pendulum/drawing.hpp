#pragma once

#include "io/codecs/image.hpp"
#include "pendulum/states.hpp"

// An ensemble is drawn by splatting: each pendulum adds dots along its arms and over its bob to an accumulation buffer,
// which is then tone-mapped. A dot's colour shows the pendulum's place in the ensemble.
// The more pendulums there are, the fewer dots each gets, so the cost hardly grows until each is down to one.
namespace gpuc::pendulum {

/// Maps the pendulums' plane to the pixels of the accumulation buffer.
/// The push constants of shaders/pendulum/draw.comp start with the same layout.
struct Viewport {
  Viewport(const Ensemble& pendulums, const Grid& picture);

  std::array<float, 2> pivot{};
  float scale = 0;  ///< Pixels to a unit of length.
  float bob_radius = 0;
  std::array<std::uint32_t, 2> size{};  ///< The picture's size, or twice that for supersampling.
  std::uint32_t dots = 0;               ///< For each pendulum.
  std::uint32_t ensemble = 0;           ///< The number of pendulums.
};

/// Sums of red, green and blue for each pixel of the viewport. They are integers, so the order of drawing is free.
using AccumulationBuffer = std::vector<std::uint32_t>;

AccumulationBuffer zeroed_sums(const Viewport& viewport);

/// The CPU path of the drawing. `first` is where these states start in the ensemble.
void draw_on_cpu(const States& states, std::size_t first, const Viewport& viewport, AccumulationBuffer& sums);

/// Turns the sums into 8-bit sRGB, which is brighter where more pendulums overlap.
Array tone_map(const AccumulationBuffer& sums, const Viewport& viewport, const Grid& picture);

}  // namespace gpuc::pendulum
