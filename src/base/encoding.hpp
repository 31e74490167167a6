#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuc {

/// One code point of UTF-8 text, or one invalid byte. `bytes` points into that text.
struct Character {
  std::optional<std::uint32_t> code;  ///< Nothing for a byte that is not UTF-8.
  std::string_view bytes;
};

std::vector<Character> characters_of(std::string_view text);

/// Whether it is a control character, a line separator or a bidirectional override, which a terminal would act on.
bool is_control(std::uint32_t code);

/// Valid UTF-8 passes through; anything else is taken for Windows-1252, which has all of Latin-1's letters.
std::string as_utf8(std::string_view text);

/// A text file as any editor saved it, in UTF-8 with line feeds: a byte-order mark goes, UTF-16 is converted, CRLF and
/// CR become LF, and a no-break space a space.
std::string normalise_text(std::string_view file);

}  // namespace gpuc
