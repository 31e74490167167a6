#pragma once

#include <array>

#include "array/array.hpp"
#include "base/names.hpp"
#include "base/output.hpp"

namespace gpuc {

enum class ArrayFormat { Npy, Csv, Tsv, Text, MatrixMarket };

/// The names are also the extensions.
constexpr std::array<Named<ArrayFormat>, 5> array_formats{{{"npy", ArrayFormat::Npy},
                                                           {"csv", ArrayFormat::Csv},
                                                           {"tsv", ArrayFormat::Tsv},
                                                           {"txt", ArrayFormat::Text},
                                                           {"mtx", ArrayFormat::MatrixMarket}}};

inline bool is_delimited(ArrayFormat format) {
  return format != ArrayFormat::Npy && format != ArrayFormat::MatrixMarket;
}
inline char separator_of(ArrayFormat format) {
  return format == ArrayFormat::Csv ? ',' : format == ArrayFormat::Tsv ? '\t' : ' ';
}

/// Throws if the format cannot hold this shape.
void require_writable(ArrayFormat format, const Shape& shape, const std::string& name);

/// Writes an array that comes a piece at a time. Matrix Market goes by columns, so there it is held until it is whole.
/// In text, a vector is a column, and the digits are the fewest that read back exactly.
class ArrayWriter {
 public:
  /// `headings` name the columns, in CSV and TSV.
  ArrayWriter(Output& output, ArrayFormat format, DType dtype, Shape shape,
              std::span<const std::string_view> headings = {});

  /// The next elements, in row-major order.
  void append(ByteView elements);

 private:
  Output& output_;
  ArrayFormat format_;
  DType dtype_;
  Shape shape_;
  std::size_t written_ = 0;  ///< Bytes.
  std::optional<Array> held_;
};

}  // namespace gpuc
