#pragma once

#include <array>

#include "array/array.hpp"
#include "base/names.hpp"
#include "base/output.hpp"
#include "io/archive.hpp"

namespace gpuc {

enum class ArrayFormat { Npy, Csv, Tsv, Text, MatrixMarket, Npz, Safetensors };

/// The names are also the extensions.
constexpr std::array<Named<ArrayFormat>, 7> array_formats{{{"npy", ArrayFormat::Npy},
                                                           {"csv", ArrayFormat::Csv},
                                                           {"tsv", ArrayFormat::Tsv},
                                                           {"txt", ArrayFormat::Text},
                                                           {"mtx", ArrayFormat::MatrixMarket},
                                                           {"npz", ArrayFormat::Npz},
                                                           {"safetensors", ArrayFormat::Safetensors}}};

inline bool is_delimited(ArrayFormat format) {
  return format == ArrayFormat::Csv || format == ArrayFormat::Tsv || format == ArrayFormat::Text;
}
inline bool is_text(ArrayFormat format) { return is_delimited(format) || format == ArrayFormat::MatrixMarket; }
inline char separator_of(ArrayFormat format) {
  return format == ArrayFormat::Csv ? ',' : format == ArrayFormat::Tsv ? '\t' : ' ';
}

/// Throws if the format cannot hold this shape.
void require_writable(ArrayFormat format, const Shape& shape, const std::string& name);

/// What a file calls the parts of an array.
struct ArrayLabels {
  std::span<const std::string_view> headings = {};  ///< Of the columns, in CSV and TSV.
  std::string name = "arr_0";                       ///< Of the array, in .npz and safetensors. The default is NumPy's.
};

/// Writes an array whose elements come in parts. The file is complete once the last has been appended.
/// The output must outlive this, and the caller commits it. For one thread at a time.
///
/// Matrix Market is column-major, so its elements are held until they have all come. In text, a vector is a column, and
/// a number has the fewest digits that read back exactly.
class ArrayWriter {
 public:
  ArrayWriter(Output& output, ArrayFormat format, DType dtype, Shape shape, const ArrayLabels& labels = {});

  /// The next elements, in row-major order.
  void append(ByteView elements);

 private:
  Output& output_;
  ArrayFormat format_;
  DType dtype_;
  Shape shape_;
  std::size_t written_ = 0;  ///< Bytes.
  std::optional<Array> held_;
  std::unique_ptr<ArchiveWriter> archive_;
};

}  // namespace gpuc
