#pragma once

#include "formats/raster/raster.hpp"
#include "gpu/context.hpp"

namespace gpuc::calc {

/// A raster that is on a device already.
class ResidentRaster final : public Raster {
 public:
  explicit ResidentRaster(Tensor elements, std::optional<double> nodata = {}, Georeferencing geo = {},
                          RasterPointer mask = {})
      : Raster({elements.dtype(), elements.shape(), nodata, std::move(geo), std::move(mask)}),
        tensor(std::move(elements)) {}

  void read(std::size_t first, MutableBytes into) const override {
    tensor.slice(first, into.size() / size_of(tensor.dtype())).read(into);
  }

  Tensor tensor;
};

/// Null unless it is resident on that device.
inline const Tensor* tensor_in(const Raster& raster, const Context& gpu) {
  const auto* resident = dynamic_cast<const ResidentRaster*>(&raster);
  return resident && gpu.owns(resident->tensor) ? &resident->tensor : nullptr;
}

}  // namespace gpuc::calc
