#pragma once

#include <optional>
#include <vector>

#include "array/array.hpp"
#include "array/georeferencing.hpp"

namespace gpuc {

/// What a stored value stands for: value * scale + offset.
struct Scaling {
  double scale = 1;
  double offset = 0;
  bool operator==(const Scaling&) const = default;
};

/// How a raster's bands are labelled for viewers.
enum class BandColours {
  Unknown,
  Rgb,        ///< Its first three bands are red, green and blue, and no other has a label.
  Rgba,       ///< Its four bands are red, green, blue and alpha.
  Reordered,  ///< It has red, green and blue, but not as its first three bands in that order.
  Other       ///< Some are labelled as colours or alpha in another way.
};

/// Everything about an array except its elements. A raster's shape is height x width, or height x width x bands.
struct ArrayInfo {
  DType dtype = DType::F32;
  Shape shape;
  std::optional<double> nodata = {};  ///< The no-data value; see gaps.hpp.
  Georeferencing geo = {};
  std::optional<Array> mask = {};      ///< Of u8, in the same shape. Elements that have no data are 0 in it.
  std::vector<Scaling> scalings = {};  ///< One for each band, if the file declares any.
  BandColours colours = BandColours::Unknown;

  bool may_have_gaps() const { return nodata || mask; }
  std::size_t bands() const { return shape.size() == 3 ? shape[2] : 1; }
  /// Whether viewers are to take its first three bands for red, green and blue.
  bool is_rgb() const {
    if (colours == BandColours::Unknown) return dtype == DType::U8 && bands() == 3;
    return colours == BandColours::Rgb || colours == BandColours::Rgba;
  }
};

/// An Array with what its values mean: no-data, scaling and georeferencing.
/// Copies share the elements, as an Array's do. Any thread may read it.
class AnnotatedArray {
 public:
  AnnotatedArray() = default;

  /// The type and shape are those of `values`, whatever `info` says.
  explicit AnnotatedArray(Array values, ArrayInfo info = {}) : values_(std::move(values)), info_(std::move(info)) {
    info_.dtype = values_.dtype();
    info_.shape = values_.shape();
  }

  static AnnotatedArray deferred(const ArrayInfo& info, Array::Reader read) {
    return AnnotatedArray(Array::deferred(info.dtype, info.shape, std::move(read)), info);
  }

  const Array& values() const { return values_; }
  const ArrayInfo& info() const { return info_; }

 private:
  Array values_;
  ArrayInfo info_;
};

}  // namespace gpuc
