#pragma once

#include "formats/raster/raster.hpp"
#include "gpu/tensor.hpp"

namespace gpuc::calc {

/// A raster that is on the device already.
class ResidentRaster final : public Raster {
 public:
  explicit ResidentRaster(Tensor elements, std::optional<double> nodata = {}, GeoTags geo = {})
      : Raster({elements.dtype(), elements.shape(), nodata, std::move(geo)}), tensor(std::move(elements)) {}

  void read(std::size_t first, MutableBytes into) const override {
    tensor.slice(first, into.size() / size_of(tensor.dtype())).read(into);
  }

  Tensor tensor;
};

/// Null unless it is resident.
inline const Tensor* tensor_in(const Raster& raster) {
  const auto* resident = dynamic_cast<const ResidentRaster*>(&raster);
  return resident ? &resident->tensor : nullptr;
}

}  // namespace gpuc::calc
