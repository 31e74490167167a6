#include "base/encoding.hpp"

#include <bit>

#include "base/byte_reader.hpp"

namespace gpuc {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(code >> 6 * trailing | (trailing == 0 ? 0 : 0xff80U >> trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

bool is_utf8(ByteView bytes) {
  int expected = 0;
  for (const std::uint8_t byte : bytes) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (expected > 0) || ones > 4) return false;
    expected = ones == 1 ? expected - 1 : ones == 0 ? 0 : ones - 1;
  }
  return expected == 0;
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

std::string as_utf8(std::string_view text) {
  if (is_utf8(bytes_of(text))) return std::string(text);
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
