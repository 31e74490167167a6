#include "formats/raster/raster.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/parallel.hpp"

namespace gpuc {
namespace {

class HeldRaster final : public Raster {
 public:
  explicit HeldRaster(Array array) : Raster({array.dtype(), array.shape()}), array_(std::move(array)) {}

  void read(std::size_t first, MutableBytes into) const override {
    std::ranges::copy(array_.bytes().subspan(first * size_of(info().dtype), into.size()), into.begin());
  }

 private:
  Array array_;
};

}  // namespace

RasterPointer raster_of(Array array) { return std::make_shared<HeldRaster>(std::move(array)); }

Array load(const Raster& raster) {
  Array array(raster.info().dtype, raster.info().shape);
  const std::size_t width = size_of(array.dtype());
  parallel_ranges(element_count(array.shape()), mebibyte, available_threads(), [&](std::size_t begin, std::size_t end) {
    raster.read(begin, array.bytes().subspan(begin * width, (end - begin) * width));
  });
  return array;
}

}  // namespace gpuc
