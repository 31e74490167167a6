#pragma once

#include "base/input.hpp"
#include "formats/array.hpp"

namespace gpuc {

struct ArrayFile {
  Array array;
  /// It came from text, where one row or column may as well be a vector.
  bool maybe_vector = false;
  /// What the user should be told was assumed, a line each.
  std::vector<std::string> doubts = {};

  /// Of the columns, if a header gave them.
  std::vector<std::string> names = {};
};

/// Reads .npy, Matrix Market, CSV, TSV or whitespace text, whichever the content is. Delimited text gives a matrix of
/// `text_type`, F64 or I64. A .npy array leaves what follows it unread.
ArrayFile read_array(Input& input, DType text_type = DType::F64);

}  // namespace gpuc
