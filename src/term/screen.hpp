#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <stop_token>

#include <termios.h>

#include "base/suspension.hpp"
#include "term/keys.hpp"
#include "term/painter.hpp"

namespace gpuc {

struct ScreenSetting {
  int in = -1;
  int out = -1;  ///< If it is no terminal, it gets what one of 80x24 would.
  Palette palette = Palette::Ascii;
  bool mouse = false;
  std::optional<Cells> largest;  ///< For a picture that is not to fill the window.
  std::stop_token stop;
  std::shared_ptr<Suspension> suspension;  ///< May be null.
};

/// Shows pictures full screen, on the terminal's alternate screen, and reads keys. It does not own the descriptors.
/// The terminal is restored when this is destroyed, as soon as a stop is requested, and for as long as the process is
/// suspended or in the background. One thread draws; a stop or a suspension may come from any other.
class Screen {
 public:
  explicit Screen(ScreenSetting setting);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  /// What a picture may take now: all but the last row.
  Cells picture_size() const;
  /// The caption goes in the last row. An `error` message replaces it and may cover some rows.
  void show(ByteView rgb, Cells size, std::string_view caption, std::string_view error);
  /// Waits for input, for at most this long.
  std::vector<InputEvent> listen(double ms);

 private:
  bool in_foreground() const;
  // These need the lock.
  void enter();
  void leave();
  void restore_modes();

  ScreenSetting setting_;
  int keyboard_ = -1;
  termios modes_{};
  std::atomic<bool> modes_changed_ = false;
  std::mutex mutex_;
  bool entered_ = false;
  bool was_suspended_ = false;
  Painter painter_;
  std::string footer_;
  InputDecoder decoder_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

/// The escape sequences that restore a terminal after a Screen that was never closed, as in a crash.
std::string terminal_reset();

}  // namespace gpuc
