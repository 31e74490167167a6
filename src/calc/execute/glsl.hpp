#pragma once

#include "calc/execute/backend.hpp"

namespace gpuc::calc {

/// The start of a kernel: all that works out the cells of a domain.
struct Prologue {
  /// It depends on the formula's numbers only as far as they decide its types, and on the tiles only by how they lie.
  std::string text;
  /// Those numbers and the tiles' strides, as the text expects them.
  std::vector<std::uint32_t> constants;
  /// In the order of its buffers: each tile's values, followed by its flags if it has any.
  std::vector<Array> inputs;
};

/// With `by_quads`, for a kernel that calls load_quad() before each four consecutive cells.
Prologue prologue_of(const Domain& domain, bool by_quads);

/// As the four words of a constant.
void append_constant(std::vector<std::uint32_t>& words, const Literal& literal, Type type);

}  // namespace gpuc::calc
