#include "base/encoding.hpp"

#include <bit>
#include <memory>
#include <type_traits>

#include <iconv.h>

#include "base/bytes.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

// Converts as much as is valid, and takes that off the front of `text`.
std::string recode(std::string_view& text, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail_errno(from, "convert");
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, decltype(&iconv_close)> owned(converter, iconv_close);
  std::string result(4 * text.size(), '\0');
  char* in = const_cast<char*>(text.data());
  char* out = result.data();
  std::size_t unread = text.size();
  std::size_t room = result.size();
  iconv(converter, &in, &unread, &out, &room);
  text.remove_prefix(text.size() - unread);
  result.resize(result.size() - room);
  return result;
}

}  // namespace

std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  for (std::string_view rest = text; !rest.empty();) {
    // In pieces, so that text with many bad bytes takes no more than linear time.
    const std::string_view piece = rest.substr(0, 256);
    std::string_view unread = piece;
    const std::string codes =
        recode(unread, "UTF-8", std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
    const auto take = [&](std::optional<std::uint32_t> code, std::size_t length) {
      characters.push_back({code, rest.substr(0, length)});
      rest.remove_prefix(length);
    };
    for (const std::uint32_t code : view_as<std::uint32_t>(bytes_of(codes)))
      take(code, code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4);
    if (codes.empty()) take(std::nullopt, 1);
  }
  return characters;
}

bool is_control(std::uint32_t code) {
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || breaks_or_reorders;
}

std::string as_utf8(std::string_view text) {
  std::string_view unread = text;
  recode(unread, "UTF-8", "UTF-16");
  return unread.empty() ? std::string(text) : recode(text, "WINDOWS-1252", "UTF-8//IGNORE");
}

std::string normalise_text(std::string_view file) {
  const bool is_utf16 = file.starts_with("\xff\xfe") || file.starts_with("\xfe\xff");
  const std::string text = is_utf16 ? recode(file, "UTF-16", "UTF-8//IGNORE") : as_utf8(file);
  std::string plain;
  plain.reserve(text.size());
  for (std::string_view rest = text; !rest.empty();) {
    if (rest.starts_with("\xef\xbb\xbf")) {
      rest.remove_prefix(3);
    } else if (rest.starts_with("\r\n") || rest.starts_with("\xc2\xa0")) {
      plain += rest[0] == '\r' ? '\n' : ' ';
      rest.remove_prefix(2);
    } else {
      plain += rest[0] == '\r' ? '\n' : rest[0];
      rest.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace gpuc
