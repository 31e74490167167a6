#pragma once

#include "io/text/rows.hpp"
#include "io/text/table.hpp"

namespace gpuc::text {

/// The named columns of a table, as a matrix. Its other columns may hold anything, such as text with line breaks in
/// quotes. `selection` has the names between commas, or is one name that has commas.
Array parse_named_columns(const File& file, std::string_view selection, const TableOptions& options,
                          std::vector<std::string>& warnings);

/// Whether the table has a header with a column of this name. A row of numbers is a header only if the options say so.
bool has_heading(const File& file, const std::string& name, const TableOptions& options);

}  // namespace gpuc::text
