#pragma once

#include "array/array.hpp"
#include "io/text/cells.hpp"

namespace gpuc::text {

bool is_matrix_market(std::string_view text);

/// A dense matrix: i64 for an integer file, else f64. Symmetry is filled in, and repeated entries add up.
Array parse_matrix_market(const File& file);

}  // namespace gpuc::text
