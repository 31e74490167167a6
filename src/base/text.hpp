#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuc {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// A file name's extension in lower case, without the dot.
std::string extension_of(std::string_view path);

/// Escapes control characters, marks that reorder a line, and bytes that are not UTF-8, so that text from outside can
/// neither break a line nor drive a terminal.
std::string printable(std::string_view text);

/// These give nothing unless the whole text is a number. They ignore the locale.
std::optional<double> parse_number(std::string_view text);
std::optional<std::uint64_t> parse_count(std::string_view text);

/// Such as "3x4x5".
std::optional<std::vector<std::size_t>> parse_counts(std::string_view text, char separator);
/// "WxH+X+Y" or "WxH", as {W, H, X, Y}. Throws a usage error.
std::array<std::size_t, 4> parse_rectangle(std::string_view text);

/// Reads a positive byte count such as "4096", "512M" or "1.5GiB". Suffixes are powers of 1024.
std::optional<std::size_t> parse_size(std::string_view text);

/// "1.5 GiB".
std::string format_size(std::size_t bytes);

}  // namespace gpuc
