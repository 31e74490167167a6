#pragma once

#include "array/array.hpp"
#include "base/input.hpp"
#include "io/text/table.hpp"

namespace gpuc {

struct ParsedArray {
  Array array;
  std::vector<std::string> warnings = {};  ///< What the user should be told was assumed, a line each.
  /// Set for delimited text, where one row or column may as well be a vector.
  std::optional<text::TableFacts> table = {};
};

/// Reads .npy, Matrix Market, CSV, TSV or whitespace text, whichever the content is. Delimited text gives a matrix. A
/// .npy array leaves what follows it unread. `columns` are as parse_named_columns() takes them.
ParsedArray read_array(Input& input, const text::TableOptions& options = {},
                       const std::optional<std::string>& columns = {});

}  // namespace gpuc
