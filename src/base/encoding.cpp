#include "base/encoding.hpp"

#include <array>
#include <bit>

#include "base/byte_reader.hpp"

namespace gpuc {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(code >> 6 * trailing | (trailing == 0 ? 0 : 0xff80U >> trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

bool is_utf8(std::string_view text) {
  for (Character next; !text.empty(); text.remove_prefix(next.length)) {
    next = first_character(text);
    if (!next.code) return false;
  }
  return true;
}

std::string from_utf16(ByteView bytes, std::endian order) {
  std::string text;
  for (ByteReader reader(bytes, order); reader.remaining() >= 2;) {
    std::uint32_t code = reader.read<std::uint16_t>();
    if (code >> 10 == 0x36 && reader.remaining() >= 2)
      code = 0x10000 + ((code & 0x3ff) << 10 | (reader.read<std::uint16_t>() & 0x3ffU));
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

Character first_character(std::string_view text) {
  constexpr std::array<std::uint32_t, 5> least_for_length{0, 0, 0x80, 0x800, 0x10000};
  const ByteView bytes = bytes_of(text);
  const auto length = static_cast<std::size_t>(std::countl_one(bytes[0]));
  if (length == 0) return {bytes[0]};
  if (length == 1 || length > 4 || length > bytes.size()) return {};
  std::uint32_t code = bytes[0] & 0x7fU >> length;
  for (const std::uint8_t byte : bytes.subspan(1, length - 1)) {
    if (std::countl_one(byte) != 1) return {};
    code = code << 6 | (byte & 0x3fU);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_for_length.at(length) || code > 0x10ffff || is_surrogate) return {};
  return {code, length};
}

bool is_control(std::uint32_t code) {
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || breaks_or_reorders;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string converted;
  for (const std::uint8_t byte : bytes_of(text)) append_utf8(converted, byte);
  return converted;
}

std::string normalise_text(std::string_view file) {
  const bool little = file.starts_with("\xff\xfe");
  const std::string text = little || file.starts_with("\xfe\xff")
                               ? from_utf16(bytes_of(file), little ? std::endian::little : std::endian::big)
                               : as_utf8(file);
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
