#pragma once

#include "io/text/rows.hpp"
#include "io/text/table.hpp"

namespace gpuc::text {

/// Works out the separator, headings, label column and decimal mark of CSV, TSV or whitespace text. What would be a
/// guess is an error that gives the line, or if the guess is a fair one, gets a line in `warnings`.
Layout detect_layout(const File& file, const TableOptions& options, std::vector<std::string>& warnings);

}  // namespace gpuc::text
