#include "term/player.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/cancellation.hpp"
#include "base/timing.hpp"

namespace gpuc {
namespace {

constexpr char control(char letter) { return static_cast<char>(letter - 'A' + 1); }

class Player {
 public:
  Player(const Animation& animation, const ScreenSetting& setting)
      : animation_(animation), stop_(setting.stop), screen_(setting) {
    moment_.time = animation.start_time;
    moment_.delta = 1 / animation.fps;
  }

  void run() {
    while (!quit_) {
      show();
      if (moment_.time >= animation_.end_time || moment_.frame + 1 >= animation_.frames) break;
      advance(wait_for_frame());
    }
  }

 private:
  void show() {
    const Cells size = screen_.picture_size();
    moment_.width = size.columns;
    moment_.height = 2 * size.rows;
    const std::string rate = paused_ ? "paused" : fmt::format("{:.0f} fps", 1 / mean_period_);
    const std::string_view hint = passes_keys() ? "^P pauses, ^D quits" : "space pauses, q quits";
    screen_.show(animation_.draw(moment_), size,
                 fmt::format("{}   {:.1f} s   {}   {}", animation_.title, moment_.time, rate, hint),
                 animation_.error_line ? animation_.error_line() : "");
    moment_.mouse[3] = -std::abs(moment_.mouse[3]);
    moment_.keys.clear();
  }

  bool passes_keys() const { return animation_.takes_keys && animation_.takes_keys(); }

  // Returns the seconds since the last frame. Frames keep to a timetable, unless they have fallen behind it.
  double wait_for_frame() {
    constexpr double paused_fps = 20;
    constexpr double longest_wait_ms = 100;
    due_ms_ = std::max(due_ms_ + 1000 / (paused_ ? paused_fps : animation_.fps), clock_.elapsed_ms());
    const bool was_paused = paused_;
    do {
      for (const InputEvent& event : screen_.listen(std::min(due_ms_ - clock_.elapsed_ms(), longest_wait_ms)))
        std::visit([&](const auto& input) { handle(input); }, event);
      throw_if_cancelled(stop_);
    } while (clock_.elapsed_ms() < due_ms_ && !quit_);
    const double now_ms = clock_.elapsed_ms();
    const double seconds = (now_ms - std::exchange(last_ms_, now_ms)) / 1000;
    return was_paused ? 1 / animation_.fps : seconds;
  }

  void advance(double seconds) {
    if (std::exchange(restart_, false)) {
      moment_.time = animation_.start_time;
      moment_.frame = 0;
      return;
    }
    if (!std::exchange(step_, false) && paused_) return;
    const double period = std::min(seconds, 4 * mean_period_);  // A longer gap is mostly a suspension.
    mean_period_ += (period - mean_period_) * std::min(2 * period, 1.0);
    moment_.delta = std::min(seconds, std::max(animation_.longest_step, 1 / animation_.fps));
    moment_.time = std::min(moment_.time + moment_.delta, animation_.end_time);
    ++moment_.frame;
  }

  void handle(char key) {
    const bool is_control = key == control('D') || key == control('P') || key == control('N') || key == control('R');
    if (!is_control && passes_keys()) {
      moment_.keys.emplace_back(key);
      return;
    }
    if (key == 'q' || key == 'Q' || key == control('D')) quit_ = true;
    if (key == ' ' || key == control('P')) paused_ = !paused_;
    if (key == '.' || key == control('N')) {
      paused_ = true;
      step_ = true;
    }
    if (key == control('R')) restart_ = animation_.can_restart;
  }

  void handle(Arrow arrow) {
    if (passes_keys()) moment_.keys.emplace_back(arrow);
  }

  void handle(const MouseEvent& event) {
    auto& [x, y, pressed_x, pressed_y] = moment_.mouse;
    x = static_cast<float>(event.column) + 0.5F;
    y = std::max(static_cast<float>(moment_.height) - static_cast<float>(2 * event.row + 1), 1.0F);
    if (event.kind == MouseEvent::Kind::Release) pressed_x = -std::abs(pressed_x);
    if (event.kind != MouseEvent::Kind::Press) return;
    pressed_x = x;
    pressed_y = y;
  }

  const Animation& animation_;
  std::stop_token stop_;
  Screen screen_;
  Moment moment_;
  Stopwatch clock_;
  double due_ms_ = 0;
  double last_ms_ = 0;
  double mean_period_ = 1 / animation_.fps;
  bool paused_ = false;
  bool step_ = false;
  bool restart_ = false;
  bool quit_ = false;
};

}  // namespace

void play(const Animation& animation, const ScreenSetting& setting) { Player(animation, setting).run(); }

}  // namespace gpuc
