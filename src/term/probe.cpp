#include <algorithm>
#include <chrono>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "term/graphics.hpp"

namespace gpuc {
namespace {

constexpr std::string_view kitty_query = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\";
constexpr std::string_view cell_size_query = "\x1b[16t";
// Every terminal answers this one, so it marks the end of the answers.
constexpr std::string_view attributes_query = "\x1b[c";
// Of what a terminal that does not know a query may have printed.
constexpr std::string_view erase_queries = "\r\x1b[K";

// The numbers in an answer such as ESC [ ? 62 ; 4 c.
std::optional<std::vector<std::string_view>> answer_between(std::string_view answers, std::string_view start,
                                                            char end) {
  const std::size_t at = answers.find(start);
  const std::size_t stop = answers.find(end, at);
  if (stop == std::string_view::npos) return std::nullopt;
  return split(answers.substr(at + start.size(), stop - at - start.size()), ';');
}

std::optional<std::vector<std::string_view>> attributes_in(std::string_view answers) {
  return answer_between(answers, "\x1b[?", 'c');
}

// While it lasts, what the terminal sends is neither echoed nor held back until the end of a line.
class UnbufferedInput {
 public:
  UnbufferedInput(int terminal, const termios& modes) : terminal_(terminal), modes_(modes) {
    termios quiet = modes;
    quiet.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    quiet.c_cc[VMIN] = 1;
    tcsetattr(terminal, TCSANOW, &quiet);
  }
  UnbufferedInput(const UnbufferedInput&) = delete;
  UnbufferedInput& operator=(const UnbufferedInput&) = delete;
  ~UnbufferedInput() { tcsetattr(terminal_, TCSANOW, &modes_); }

  bool arrives_within(std::chrono::milliseconds time) const {
    pollfd wanted{terminal_, POLLIN, 0};
    return time.count() >= 0 && poll(&wanted, 1, static_cast<int>(time.count())) > 0;
  }

 private:
  int terminal_;
  termios modes_;
};

std::string ask_terminal(int descriptor, const std::string& queries) {
  using namespace std::chrono;
  const Descriptor terminal(open(Descriptor::borrow(descriptor).path().c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios modes{};
  const pid_t foreground = tcgetpgrp(descriptor);
  if (!terminal || (foreground > 0 && foreground != getpgrp()) || tcgetattr(terminal.get(), &modes) != 0) return {};
  const UnbufferedInput input(terminal.get(), modes);
  // What the user has typed ahead is for the shell, and reading the answers would take it.
  if (input.arrives_within(0ms)) return {};
  write_all(terminal.get(), bytes_of(queries), "the terminal");
  const auto deadline = steady_clock::now() + 1s;
  std::string answers;
  char next = 0;
  while (!attributes_in(answers) && input.arrives_within(duration_cast<milliseconds>(deadline - steady_clock::now())) &&
         read(terminal.get(), &next, 1) == 1)
    answers += next;
  return answers;
}

}  // namespace

TerminalWindow probe_terminal(int descriptor, std::string_view term) {
  TerminalWindow window;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
    window.size = {size.ws_col, size.ws_row};
    if (size.ws_xpixel >= size.ws_col && size.ws_ypixel >= size.ws_row)
      window.cell_pixels = {size.ws_xpixel / window.size.columns, size.ws_ypixel / window.size.rows};
  }
  if (term.empty() || term == "dumb" || isatty(descriptor) != 1) return window;

  // A multiplexer would take the first query for a title.
  const bool is_multiplexed = term.starts_with("tmux") || term.starts_with("screen");
  const std::string answers = ask_terminal(descriptor, fmt::format("{}{}{}{}", is_multiplexed ? "" : kitty_query,
                                                                   cell_size_query, attributes_query, erase_queries));
  if (const auto cell = answer_between(answers, "\x1b[6;", 't'); cell && cell->size() == 2) {
    const std::array<std::size_t, 2> pixels{parse_count(cell->back()).value_or(0),
                                            parse_count(cell->front()).value_or(0)};
    if (std::ranges::min(pixels) > 0 && std::ranges::max(pixels) < 1000) window.cell_pixels = pixels;
  }
  // tmux claims sixel even if the terminal around it has none.
  if (const auto attributes = attributes_in(answers);
      attributes && !is_multiplexed && std::ranges::count(*attributes, "4") > 0)
    window.graphics = Graphics::Sixel;
  if (answers.find("\x1b_Gi=31;OK") != std::string::npos) window.graphics = Graphics::Kitty;
  return window;
}

}  // namespace gpuc
