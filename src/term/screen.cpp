#include "term/screen.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

// The alternate screen, with no cursor and no wrapping.
constexpr std::string_view enter_screen = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[2J";
constexpr std::string_view leave_screen = "\x1b[?2026l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr std::string_view enable_mouse = "\x1b[?1002h\x1b[?1006h";
constexpr std::string_view disable_mouse = "\x1b[?1006l\x1b[?1002l";
// A terminal that knows these shows what lies between them all at once.
constexpr std::string_view begin_frame = "\x1b[?2026h";
constexpr std::string_view end_frame = "\x1b[?2026l";

std::vector<std::string> wrapped(std::string_view text, std::size_t columns) {
  std::vector<std::string> lines(1);
  std::size_t width = 0;
  for (const char byte : printable(text)) {
    const bool starts_character = (byte & 0xc0) != 0x80;
    if (starts_character && width++ == columns) {
      lines.emplace_back();
      width = 1;
    }
    lines.back() += byte;
  }
  return lines;
}

}  // namespace

Screen::Screen(ScreenSetting setting) : setting_(std::move(setting)), painter_(setting_.palette) {
  // If stdin is not the terminal, keys are read through stdout, which is usually open for reading too.
  if (isatty(setting_.out) == 1) keyboard_ = isatty(setting_.in) == 1 ? setting_.in : setting_.out;
  on_stop_.emplace(setting_.stop, [this] {
    restore_modes();  // First, since a stalled terminal may keep the lock from us.
    const std::scoped_lock lock(mutex_);
    leave();
  });
  if (!setting_.suspension) return;
  setting_.suspension->wrap([this](const Suspension::Sleep& sleep) {
    const std::scoped_lock lock(mutex_);
    leave();
    was_suspended_ = true;
    sleep();
  });
}

Screen::~Screen() {
  if (setting_.suspension) setting_.suspension->wrap({});
  on_stop_.reset();
  leave();
}

Cells Screen::picture_size() const {
  winsize size{};
  if (ioctl(setting_.out, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) size = {24, 80};
  const Cells room{size.ws_col, std::max<std::size_t>(size.ws_row, 2) - 1};
  const Cells largest = setting_.largest.value_or(room);
  return {std::min(room.columns, largest.columns), std::min(room.rows, largest.rows)};
}

void Screen::show(ByteView rgb, Cells size, std::string_view caption, std::string_view error) {
  const std::scoped_lock lock(mutex_);
  if (setting_.stop.stop_requested() || (was_suspended_ && !in_foreground())) return;
  if (!entered_) enter();

  std::vector<std::string> lines = wrapped(error.empty() ? caption : error, size.columns);
  lines.resize(error.empty() ? 1 : std::min(lines.size(), size.rows / 2 + 1));
  const std::size_t rows = size.rows + 1 - lines.size();
  const std::string_view error_style = setting_.palette == Palette::Ascii ? "\x1b[7m" : "\x1b[97;41m";
  const std::string_view style = error.empty() ? "" : error_style;
  std::string footer;
  for (std::size_t i = 0; i < lines.size(); ++i)
    footer += fmt::format("\x1b[{};1H{}\x1b[K{}\x1b[0m", rows + 1 + i, style, lines[i]);

  const std::string picture = painter_.paint(rgb, size, rows);
  if (std::exchange(footer_, footer) == footer && picture.empty()) return;
  write_all(setting_.out, bytes_of(fmt::format("{}{}{}{}", begin_frame, picture, footer, end_frame)), "stdout");
}

std::vector<InputEvent> Screen::listen(double ms) {
  const auto nanoseconds = static_cast<long>(std::max(ms, 0.0) * 1e6);
  const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  pollfd request{modes_changed_ ? keyboard_ : -1, POLLIN, 0};
  if (ppoll(&request, 1, &timeout, nullptr) <= 0) return {};

  const std::scoped_lock lock(mutex_);
  if (!modes_changed_) return {};
  std::array<char, 1024> bytes{};
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): with VMIN at 0, it does not wait.
  const ssize_t count = read(keyboard_, bytes.data(), bytes.size());
  if (count > 0) return decoder_.decode({bytes.data(), static_cast<std::size_t>(count)});
  if (count < 0) restore_modes();  // It cannot be read, so there are no keys to wait for.
  return {};
}

// A terminal that is not our controlling one has no foreground to be out of.
bool Screen::in_foreground() const {
  const pid_t owner = tcgetpgrp(keyboard_);
  return owner <= 0 || owner == getpgrp();
}

void Screen::enter() {
  if (in_foreground() && tcgetattr(keyboard_, &modes_) == 0) {
    termios keys = modes_;
    keys.c_lflag &= ~tcflag_t{ICANON | ECHO};
    keys.c_cc[VMIN] = keys.c_cc[VTIME] = 0;
    modes_changed_ = true;
    tcsetattr(keyboard_, TCSANOW, &keys);
  }
  entered_ = true;
  painter_.forget();
  footer_.clear();
  const std::string_view mouse = setting_.mouse && modes_changed_ ? enable_mouse : "";
  write_all(setting_.out, bytes_of(fmt::format("{}{}", enter_screen, mouse)), "stdout");
}

void Screen::leave() {
  try {
    if (std::exchange(entered_, false))
      write_all(setting_.out, bytes_of(fmt::format("{}{}", setting_.mouse ? disable_mouse : "", leave_screen)),
                "stdout");
  } catch (const Error&) {
    entered_ = false;  // Nothing is there any more to be restored.
  }
  restore_modes();
}

void Screen::restore_modes() {
  if (!modes_changed_.exchange(false)) return;
  tcflush(keyboard_, TCIFLUSH);  // Or the shell would get the last mouse reports.
  tcsetattr(keyboard_, TCSANOW, &modes_);
}

std::string terminal_reset() { return std::string(disable_mouse) += leave_screen; }

}  // namespace gpuc
