#pragma once

#include <string>
#include <variant>
#include <vector>

namespace gpuc {

/// The left button, at a cell counted from 0 at the top left.
struct MouseEvent {
  enum class Kind { Press, Drag, Release };
  Kind kind;
  std::size_t column;
  std::size_t row;
};

enum class Arrow { Left, Up, Right, Down };

using InputEvent = std::variant<char, Arrow, MouseEvent>;

/// Finds keys, arrows and mouse reports in what a terminal sends, which may arrive cut anywhere. Other sequences are
/// dropped.
class InputDecoder {
 public:
  std::vector<InputEvent> decode(std::string_view bytes);

 private:
  std::string sequence_;  ///< Unfinished, from its escape on.
};

}  // namespace gpuc
