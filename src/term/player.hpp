#pragma once

#include <limits>

#include "term/screen.hpp"

namespace gpuc {

/// The inputs for drawing one frame: its size in pixels, its time, and what the user has done.
struct Moment {
  std::size_t width = 0;
  std::size_t height = 0;
  double time = 0;
  double delta = 0;  ///< Seconds since the frame before.
  std::size_t frame = 0;
  /// As Shadertoy has it, in pixels from the bottom left: the last place dragged to, then the last place pressed. The
  /// third is negative once the button is up, and the fourth after the frame of the press.
  std::array<float, 4> mouse{};
  /// Typed since the frame before, if the animation takes keys.
  std::vector<std::variant<char, Arrow>> keys = {};
};

struct Animation {
  std::string title;
  double fps = 60;
  double start_time = 0;
  double end_time = std::numeric_limits<double>::infinity();
  std::size_t frames = std::numeric_limits<std::size_t>::max();
  /// If a frame takes more seconds than this, time slows down.
  double longest_step = 0.5;
  /// Whether `draw` can go back to the first frame, which Ctrl-R then asks for.
  bool can_restart = false;
  /// Optional: whether keys go to `draw` at present. The player then obeys only control keys.
  std::function<bool()> takes_keys;
  /// Gives rows of 8-bit sRGB. It is called during a pause too, with the same time.
  std::function<Bytes(const Moment&)> draw;
  /// Optional: an error message to show, or nothing.
  std::function<std::string()> error_line;
};

/// Shows it in real time, until it ends or q or Ctrl-D is pressed. Space or Ctrl-P pauses, and a full stop or Ctrl-N
/// steps one frame.
void play(const Animation& animation, const ScreenSetting& setting);

}  // namespace gpuc
