#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/input.hpp"
#include "formats/array.hpp"

namespace gpuc {

/// GeoTIFF's tags, which place a raster on the Earth.
struct GeoTags {
  std::map<std::uint32_t, std::vector<double>> numbers;  ///< By tag.
  std::vector<std::uint16_t> keys;
  std::string text;

  /// Those of a part whose first cell is this one.
  GeoTags from_cell(std::size_t x, std::size_t y) const;

  bool empty() const { return numbers.empty() && keys.empty(); }
  bool operator==(const GeoTags&) const = default;
};

struct RasterInfo {
  DType dtype = DType::F32;
  Shape shape;
  std::optional<double> nodata = {};
  GeoTags geo = {};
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

using RasterPointer = std::shared_ptr<const Raster>;

RasterPointer raster_of(Array array);
Array load(const Raster& raster);

struct RasterFile {
  RasterPointer raster;
  std::vector<std::string> doubts = {};  ///< What the user should be told was assumed.
};

/// Any array or picture, by its content, with values as they are stored. Bands count from 1. Only .npy in row-major
/// order and TIFF are left on the disk.
RasterFile open_raster(Input input, std::optional<std::size_t> band = {});

}  // namespace gpuc
