#pragma once

#include <string>
#include <string_view>

namespace gpuc {

/// Valid UTF-8 passes through; anything else is taken for Latin-1.
std::string as_utf8(std::string_view text);

/// A text file as any editor saved it, in UTF-8 with line feeds: a byte-order mark goes, UTF-16 is converted, CRLF and
/// CR become LF, and a no-break space a space.
std::string normalise_text(std::string_view file);

}  // namespace gpuc
