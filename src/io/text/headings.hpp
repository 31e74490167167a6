#pragma once

#include <span>

#include "io/text/cells.hpp"
#include "io/text/table.hpp"

namespace gpuc::text {

/// What stands above and to the left of a table's numbers.
struct Headings {
  std::size_t lines = 0;                ///< Titles and headers.
  std::size_t labels = 0;               ///< Columns of names or indices.
  std::size_t columns = 0;              ///< Cells in a row, the labels among them.
  std::vector<std::string> names = {};  ///< Of the columns of numbers, if a header gives one for each.
};

/// `sample` is the file's first lines.
Headings find_headings(const File& file, std::span<const std::string_view> sample, char separator,
                       const TableOptions& options, std::vector<std::string>& warnings);

}  // namespace gpuc::text
