#pragma once

#include "array/array.hpp"
#include "io/text/number.hpp"

namespace gpuc::text {

/// Where a file's numbers are, and how they are written.
struct Layout {
  std::string_view body;  ///< The rows of numbers, and any blank lines and comments between them.
  char separator = blanks;
  std::size_t columns = 0;  ///< Cells in a row, the labels among them.
  std::size_t labels = 0;   ///< The names or indices that each row starts with.
  Notation notation = {};
  std::vector<std::string> names = {};      ///< Of the columns of numbers, if a header gave them.
  std::optional<std::string> missing = {};  ///< As in TableOptions.
  bool is_selection = false;                ///< The columns were picked by name, so their numbers are not the file's.
};

struct ParsedRows {
  Array matrix;
  std::string_view rounded;  ///< The first integer that lost digits in becoming a float, if any did.
};

/// A matrix of `type`, as TableOptions has it, parsed on all cores. An error is about the first bad line.
ParsedRows parse_rows(const File& file, const Layout& layout, DType type);

}  // namespace gpuc::text
