#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/array.hpp"
#include "formats/georeferencing.hpp"

namespace gpuc {

class Raster;
using RasterPointer = std::shared_ptr<const Raster>;

/// What a stored value stands for: value * scale + offset.
struct Scaling {
  double scale = 1;
  double offset = 0;
  bool operator==(const Scaling&) const = default;
};

struct RasterInfo {
  DType dtype = DType::F32;
  Shape shape;
  std::optional<double> nodata = {};  ///< The marker of elements that have no data.
  Georeferencing geo = {};
  RasterPointer mask = {};             ///< Of u8, in the same shape. Elements that have no data are 0 in it.
  std::vector<Scaling> scalings = {};  ///< One for each band, if the file declares any.
  bool is_rgba = false;                ///< Its four bands are colour and alpha.

  bool may_have_gaps() const { return nodata || mask; }
  std::size_t bands() const { return shape.size() == 3 ? shape[2] : 1; }
};

/// An array that is read a part at a time, by any thread. A picture is height x width, or that x bands.
class Raster {
 public:
  explicit Raster(RasterInfo info) : info_(std::move(info)) {}
  virtual ~Raster() = default;

  const RasterInfo& info() const { return info_; }

  /// Consecutive elements in row-major order, from the one numbered `first`.
  virtual void read(std::size_t first, MutableBytes into) const = 0;

 private:
  RasterInfo info_;
};

RasterPointer raster_of(Array array);
Array load(const Raster& raster);

}  // namespace gpuc
