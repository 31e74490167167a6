#pragma once

// Numbers as programs and spreadsheets write them: 1.5e3, +2, nan, 1.5D+03, "1,234.5", 1.234,5.

#include <cstdint>

#include "io/text/cells.hpp"

namespace gpuc::text {

struct Notation {
  char decimal_mark = '.';    ///< The other of point and comma may group thousands.
  bool spaces_group = false;  ///< So may a space, even outside quotes.
};

/// These return whether the whole cell is such a number, and within the type's range.
bool parse_cell(const Cell& cell, Notation notation, double& number);
bool parse_cell(const Cell& cell, Notation notation, std::int64_t& number);
bool parse_cell(const Cell& cell, Notation notation, std::uint64_t& number);

/// Whether the cell is written as an integer, and `number`, which was parsed from it, has other digits.
bool is_rounded_integer(const Cell& cell, Notation notation, double number);

/// Whether it is empty, or a word such as NA or null.
bool stands_for_missing(const Cell& cell);

/// Whether the cell is a number with either a point or a comma as its decimal mark.
bool is_number(const Cell& cell, bool spaces_group);

/// The decimal mark, if the cell is a number under only one.
std::optional<char> implied_mark(const Cell& cell, bool spaces_group);

}  // namespace gpuc::text
