#pragma once

#include "io/codecs/image.hpp"
#include "pendulum/states.hpp"

// An ensemble is drawn in dots of ink, spread along the arms and over the bob, and coloured by the pendulum's place in
// the ensemble. The more pendulums, the fewer dots each gets, so the cost hardly grows until each is down to one. Ink
// is added up in integers, so the order does not matter.
namespace gpuc::pendulum {

/// Where the dots fall. shaders/pendulum/draw.comp has the same layout.
struct Easel {
  Easel(const Ensemble& pendulums, const Grid& picture);

  std::array<float, 2> pivot{};
  float scale = 0;
  float bob_radius = 0;
  std::array<std::uint32_t, 2> size{};  ///< Finer than the picture's, which smooths the edges.
  std::uint32_t dots = 0;               ///< For each pendulum.
  std::uint32_t ensemble = 0;
};

/// Red, green and blue for each point of the easel.
using Ink = std::vector<std::uint32_t>;

Ink blank_ink(const Easel& easel);

/// The CPU path of the drawing. `first` is where these states start in the ensemble.
void draw_on_cpu(const States& states, std::size_t first, const Easel& easel, Ink& ink);

/// 8-bit sRGB, brighter where more pendulums overlap.
Array develop(const Ink& ink, const Easel& easel, const Grid& picture);

}  // namespace gpuc::pendulum
