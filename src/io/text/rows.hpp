#pragma once

#include "array/array.hpp"
#include "io/text/number.hpp"

namespace gpuc::text {

/// Where a file's numbers are, and how they are written.
struct Layout {
  std::string_view body;  ///< The rows of numbers, and any blank lines and comments between them.
  char separator = blanks;
  std::size_t columns = 0;  ///< Cells in a row, the labels among them.
  std::size_t labels = 0;   ///< The number of leading columns that hold row names or indices.
  Notation notation = {};
  std::vector<std::string> names = {};      ///< Of the columns of numbers, if a header gave them.
  std::optional<std::string> missing = {};  ///< As in TableOptions.
  bool is_selection = false;                ///< The columns were picked by name, so messages name them too.
};

struct ParsedRows {
  Array matrix;
  std::string_view rounded;  ///< The first integer that lost digits in becoming a float, if any did.
};

/// Parses the rows on all cores. `type` is as in TableOptions, so F64 may give integers. An error names the first bad
/// line.
ParsedRows parse_rows(const File& file, const Layout& layout, DType type);

}  // namespace gpuc::text
