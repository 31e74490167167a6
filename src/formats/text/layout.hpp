#pragma once

#include "formats/text/rows.hpp"

namespace gpuc::text {

/// Works out the separator, headings, label column and decimal mark of CSV, TSV or whitespace text. What would be a
/// guess is an error that gives the line, or if the guess is a fair one, gets a line in `doubts`.
Layout detect_layout(const File& file, std::vector<std::string>& doubts);

}  // namespace gpuc::text
