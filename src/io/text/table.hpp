#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/dtype.hpp"

namespace gpuc::text {

/// How to read a table. What is left unsaid is worked out from the text, or else is an error.
struct TableOptions {
  std::optional<bool> header = {};          ///< Whether the first row names the columns.
  std::optional<bool> index = {};           ///< Whether the first column names the rows.
  DType type = DType::F64;                  ///< Or I64. Whole numbers that f64 would round are I64 or U64 in any case.
  std::optional<std::string> missing = {};  ///< The number to read in place of an empty cell, NA and the like.
  bool operator==(const TableOptions&) const = default;
};

/// What a table has besides its numbers.
struct TableFacts {
  std::vector<std::string> names;  ///< Of the columns of numbers, if a header gave them.
  std::string preamble;            ///< The titles, comments and header above the numbers, as they were written.
  char separator = ' ';
  bool has_labels = false;    ///< Of the rows.
  bool has_comments = false;  ///< Among or below the rows.
  bool has_rounded_integers = false;
};

}  // namespace gpuc::text
