#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <termios.h>

#include "base/descriptor.hpp"
#include "support/sandbox.hpp"

// For tests of interactive commands: a pseudo-terminal to run them on, and a small emulator to read the screen.

namespace gpuc::test {

/// What a terminal shows after a text. It knows cursor moves, erasing and colours, and skips other sequences.
class Display {
 public:
  using Rgb = std::array<int, 3>;

  Display(std::size_t columns, std::size_t rows, std::string_view text);

  /// A cell is two pixels high.
  Rgb pixel(std::size_t x, std::size_t y) const;
  std::string line(std::size_t row) const;

 private:
  struct Cell {
    std::string character = " ";
    Rgb foreground{};
    Rgb background{};
  };

  void apply_escape(char command, const std::vector<int>& numbers);

  std::vector<std::vector<Cell>> cells_;
  Cell style_;
  std::size_t column_ = 0;
  std::size_t row_ = 0;
};

/// A bash script on a pseudo-terminal of its own, 40 columns by 12 rows at first. When the script ends,
/// "status N." is printed with its exit status.
class Terminal {
 public:
  Terminal(const Sandbox& box, const std::string& script);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  void type(std::string_view keys) const;
  void resize(unsigned short columns, unsigned short rows);
  void signal_foreground(int signal) const;

  /// These read output until the condition holds. The test fails if that takes a minute.
  void await(const std::function<bool()>& condition);
  void await_text(std::string_view text);  ///< After the text that was last awaited.
  void await_pixel(std::size_t x, std::size_t y, const Display::Rgb& colour);

  const std::string& text() const { return text_; }
  Display display() const { return {columns_, rows_, text_}; }

  /// Whether the line settings are as they were, and every mode that was switched has been switched back.
  bool is_restored() const;

 private:
  Descriptor master_;
  Descriptor slave_;
  termios modes_{};
  pid_t shell_ = 0;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  std::string text_;
  std::size_t awaited_ = 0;
};

}  // namespace gpuc::test
