#pragma once

#include "array/array.hpp"
#include "io/text/cells.hpp"

namespace gpuc::text {

/// A spreadsheet may end with a row that is labelled Total, and holds the sums of its columns. Notes may follow it.
/// If `body` does, this takes those rows off `matrix`, which holds its numbers, and adds a warning.
void drop_total_row(const File& file, std::string_view body, char separator, Array& matrix,
                    std::vector<std::string>& warnings);

}  // namespace gpuc::text
