#pragma once

#include "array/array.hpp"
#include "base/input.hpp"

// NumPy's .npy format, versions 1 to 3.

namespace gpuc {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// Whether the input starts with that magic. It consumes nothing.
inline bool looks_like_npy(Input& input) { return starts_with(input.peek(npy_magic.size()), npy_magic); }

struct NpyHeader {
  DType dtype = DType::F32;
  Shape shape;
  bool fortran_order = false;
  bool foreign_endian = false;
};

/// Consumes the header. Throws for object, structured, complex and other unsupported types, and names the type.
NpyHeader read_npy_header(Input& input);

/// Consumes the elements that follow the header, and gives them on the host in row-major order.
Array read_npy_data(Input& input, const NpyHeader& header);
/// The same, but a row-major file gives a deferred array, which reads it on demand.
Array open_npy_data(Input& input, const NpyHeader& header);
inline Array read_npy(Input& input) { return read_npy_data(input, read_npy_header(input)); }

/// All that comes before the elements, which follow in row-major order and the host's byte order.
Bytes npy_preamble(DType dtype, const Shape& shape);

}  // namespace gpuc
