#pragma once

#include "io/text/rows.hpp"
#include "io/text/table.hpp"

namespace gpuc::text {

/// Detects the separator, headings, label column and decimal mark of CSV, TSV or whitespace text. The layout points
/// into the file's text.
/// Where the text is ambiguous, it throws with the line, or takes the likely reading and adds a warning.
Layout detect_layout(const File& file, const TableOptions& options, std::vector<std::string>& warnings);

/// The file's text without the rows of empty cells that spreadsheets pad a table with. It adds a warning if it had any.
std::string_view without_empty_tail(const File& file, const TableOptions& options, std::vector<std::string>& warnings);

/// Detects the decimal mark from the cells of `layout.body`. `separator` is the original file's, which differs from the
/// layout's if columns were extracted.
char choose_decimal_mark(const File& file, const Layout& layout, char separator);

}  // namespace gpuc::text
