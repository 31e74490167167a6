#include "term/keys.hpp"

#include <optional>

#include "base/text.hpp"

namespace gpuc {
namespace {

constexpr char escape = '\x1b';

// ESC [ < BUTTON ; COLUMN ; ROW, then M while it is held or m when it is let go.
std::optional<MouseEvent> mouse_report(std::string_view sequence) {
  constexpr std::uint64_t moving = 32;
  if (!sequence.starts_with("\x1b[<")) return std::nullopt;
  const std::vector<std::string_view> fields = split(sequence.substr(3, sequence.size() - 4), ';');
  if (fields.size() != 3) return std::nullopt;
  const auto button = parse_count(fields[0]);
  const std::size_t column = parse_count(fields[1]).value_or(0);
  const std::size_t row = parse_count(fields[2]).value_or(0);
  if ((button != 0 && button != moving) || column == 0 || row == 0) return std::nullopt;
  using enum MouseEvent::Kind;
  const MouseEvent::Kind while_held = button == moving ? Drag : Press;
  return MouseEvent{sequence.back() == 'm' ? Release : while_held, column - 1, row - 1};
}

}  // namespace

std::vector<InputEvent> InputDecoder::decode(std::string_view bytes) {
  constexpr std::size_t longest = 32;
  std::vector<InputEvent> events;
  for (const char byte : bytes) {
    const bool continues = sequence_.size() > 1 || (sequence_.size() == 1 && (byte == '[' || byte == 'O'));
    if (byte == escape || !continues) {
      sequence_.assign(byte == escape ? 1 : 0, escape);
      if (byte != escape) events.emplace_back(byte);
      continue;
    }
    sequence_ += byte;
    if (sequence_.size() == 2 || (byte < '@' && sequence_.size() < longest)) continue;
    if (const auto mouse = mouse_report(sequence_)) events.emplace_back(*mouse);
    // An arrow's sequence ends in one of these letters, whichever modifier keys are held.
    if (const std::size_t arrow = std::string_view("DACB").find(byte); arrow != std::string_view::npos)
      events.emplace_back(static_cast<Arrow>(arrow));
    sequence_.clear();
  }
  return events;
}

}  // namespace gpuc
