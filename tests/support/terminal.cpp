#include "support/terminal.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.hpp"
#include "base/timing.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

// xterm's table, from entry 16 on.
Display::Rgb colour_of(int index) {
  constexpr std::array levels{0, 95, 135, 175, 215, 255};
  const int grey = 8 + 10 * (index - 232);
  if (index >= 232) return {grey, grey, grey};
  const auto cube = static_cast<std::size_t>(index - 16);
  return {levels.at(cube / 36), levels.at(cube / 6 % 6), levels.at(cube % 6)};
}

}  // namespace

Display::Display(std::size_t columns, std::size_t rows, std::string_view text)
    : cells_(rows, std::vector<Cell>(columns)) {
  while (!text.empty()) {
    std::size_t length = text.starts_with("▀") ? 3 : 1;
    if (text.starts_with("\x1b[")) {
      length = text.find_first_not_of("0123456789;?", 2);
      if (length == std::string_view::npos) return;
      std::vector<int> numbers;
      for (const std::string_view number : split(text.substr(2, length - 2), ';'))
        numbers.push_back(static_cast<int>(parse_count(number).value_or(0)));
      apply_escape(text[length++], numbers);
    } else if (row_ < rows && column_ < columns) {
      cells_[row_][column_++] = {std::string(text.substr(0, length)), style_.foreground, style_.background};
    }
    text.remove_prefix(length);
  }
}

void Display::apply_escape(char command, const std::vector<int>& numbers) {
  if (command == 'H') {
    row_ = static_cast<std::size_t>(numbers.at(0) - 1);
    column_ = static_cast<std::size_t>(numbers.at(1) - 1);
  } else if (command == 'J') {
    for (std::vector<Cell>& row : cells_) std::ranges::fill(row, Cell());
  } else if (command == 'K' && row_ < cells_.size()) {
    for (std::size_t x = column_; x < cells_[row_].size(); ++x) cells_[row_][x] = {};
  } else if (command == 'm' && numbers.size() < 3) {
    style_ = {};
  } else if (command == 'm') {
    (numbers[0] == 38 ? style_.foreground : style_.background) =
        numbers[1] == 5 ? colour_of(numbers[2]) : Rgb{numbers.at(2), numbers.at(3), numbers.at(4)};
  }
}

Display::Rgb Display::pixel(std::size_t x, std::size_t y) const {
  const Cell& cell = cells_.at(y / 2).at(x);
  return y % 2 == 0 && cell.character == "▀" ? cell.foreground : cell.background;
}

std::string Display::line(std::size_t row) const {
  std::string line;
  for (const Cell& cell : cells_.at(row)) line += cell.character;
  return line;
}

Terminal::Terminal(const Sandbox& box, const std::string& script)
    : master_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  std::array<char, 64> name{};
  REQUIRE(unlockpt(master_.get()) == 0);
  REQUIRE(ptsname_r(master_.get(), name.data(), name.size()) == 0);
  slave_ = Descriptor(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  REQUIRE(tcgetattr(slave_.get(), &modes_) == 0);
  resize(40, 12);
  shell_ = box.start({"env", "-u", "NO_COLOR", "COLORTERM=truecolor", "LC_ALL=C.UTF-8", "setsid", "--ctty", "bash",
                      "-c", "trap : INT TERM; " + script + "; echo status $?.; read -r"},
                     {slave_.get(), slave_.get(), slave_.get()});
}

Terminal::~Terminal() {
  signal_foreground(SIGKILL);
  kill(shell_, SIGKILL);
  waitpid(shell_, nullptr, 0);
}

void Terminal::type(std::string_view keys) const { write_all(master_.get(), bytes_of(keys), "the terminal"); }

void Terminal::resize(unsigned short columns, unsigned short rows) {
  const winsize size{rows, columns, 0, 0};
  REQUIRE(ioctl(master_.get(), TIOCSWINSZ, &size) == 0);
  columns_ = columns;
  rows_ = rows;
}

void Terminal::signal_foreground(int signal) const {
  const pid_t group = tcgetpgrp(master_.get());
  if (group > 1 && group != getpgrp()) kill(-group, signal);
}

void Terminal::await(const std::function<bool()>& condition) {
  Bytes piece(1 << 16);
  for (const Stopwatch watch; !condition();) {
    if (watch.elapsed_ms() > 60'000)
      FAIL("it never happened; the text ends: ",
           printable(text_.substr(text_.size() - std::min<std::size_t>(text_.size(), 400))));
    pollfd request{master_.get(), POLLIN, 0};
    if (poll(&request, 1, 50) > 0)
      text_ += text_of(ByteView(piece).first(read_some(master_.get(), piece, "the terminal")));
  }
  CHECK(text_.find("validation:") == std::string::npos);
}

void Terminal::await_text(std::string_view text) {
  INFO("awaiting ", text);
  await([&] { return text_.find(text, awaited_) != std::string::npos; });
  awaited_ = text_.find(text, awaited_) + text.size();
}

void Terminal::await_pixel(std::size_t x, std::size_t y, const Display::Rgb& colour) {
  await([&] { return display().pixel(x, y) == colour; });
}

bool Terminal::is_restored() const {
  termios now{};
  if (tcgetattr(slave_.get(), &now) != 0 || now.c_lflag != modes_.c_lflag || !std::ranges::equal(now.c_cc, modes_.c_cc))
    return false;
  return std::ranges::all_of(std::array{"1049l", "25h", "7h", "1002l", "1006l", "2026l"}, [&](std::string_view usual) {
    const std::size_t last = text_.rfind("\x1b[?" + std::string(usual.substr(0, usual.size() - 1)));
    return last == std::string::npos || text_.substr(last + 3, usual.size()) == usual;
  });
}

}  // namespace gpuc::test
