#pragma once

#include "io/text/rows.hpp"
#include "io/text/table.hpp"

namespace gpuc::text {

/// Works out the separator, headings, label column and decimal mark of CSV, TSV or whitespace text. What would be a
/// guess is an error that gives the line, or if the guess is a fair one, gets a line in `warnings`.
Layout detect_layout(const File& file, const TableOptions& options, std::vector<std::string>& warnings);

/// By the cells of the layout's body. `separator` is the one that the file was saved with.
char choose_decimal_mark(const File& file, const Layout& layout, char separator);

}  // namespace gpuc::text
