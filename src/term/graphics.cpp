#include "term/graphics.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace gpuc {
namespace {

std::string base64_of(ByteView bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::size_t group = 0;
    for (std::size_t i = 0; i < 3; ++i) group = group << 8 | (i < count ? bytes[at + i] : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? digits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

// Each sixel is a column of six pixels, as bits.
void append_sixels(std::string& text, ByteView sixels) {
  for (auto run = sixels.begin(); run != sixels.end();) {
    const auto end = std::find_if(run, sixels.end(), [&](std::uint8_t other) { return other != *run; });
    if (*run == 0 && end == sixels.end()) return;
    const auto length = static_cast<std::size_t>(end - run);
    const auto character = static_cast<char>('?' + *run);
    text += length > 3 ? fmt::format("!{}{}", length, character) : std::string(length, character);
    run = end;
  }
}

}  // namespace

std::string kitty_picture(ByteView png) {
  constexpr std::size_t chunk_length = 4096;
  const std::string payload = base64_of(png);
  std::string text;
  // q=2 stops the terminal from answering.
  for (std::size_t at = 0; at < payload.size(); at += chunk_length) {
    text += fmt::format("\x1b_G{}q=2,m={:d};{}\x1b\\", at == 0 ? "a=T,f=100," : "", at + chunk_length < payload.size(),
                        std::string_view(payload).substr(at, chunk_length));
  }
  return text + "\n";
}

std::string sixel_picture(ByteView indices, std::size_t width, std::span<const std::array<std::uint8_t, 4>> palette) {
  constexpr std::size_t band_rows = 6;
  const std::size_t height = indices.size() / width;
  std::string text = fmt::format("\x1bP0;1q\"1;1;{};{}", width, height);
  const auto percent = [](int level) { return (level * 100 + 127) / 255; };
  for (std::size_t i = 0; const auto& [red, green, blue, alpha] : palette)
    text += fmt::format("#{};2;{};{};{}", i++, percent(red), percent(green), percent(blue));
  for (std::size_t top = 0; top < height; top += band_rows) {
    std::map<std::uint8_t, Bytes> by_colour;
    for (std::size_t row = 0; row < std::min(band_rows, height - top); ++row) {
      for (std::size_t x = 0; x < width; ++x) {
        const std::uint8_t colour = indices[(top + row) * width + x];
        Bytes& sixels = by_colour.try_emplace(colour, width).first->second;
        sixels[x] |= static_cast<std::uint8_t>(1U << row);
      }
    }
    if (top > 0) text += '-';
    for (const auto& [colour, sixels] : by_colour) {
      text += fmt::format("#{}", colour);
      append_sixels(text, sixels);
      text += '$';
    }
  }
  return text + "\x1b\\\n";
}

}  // namespace gpuc
