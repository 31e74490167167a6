#include "image/device_pixels.hpp"

namespace gpuc::image {

MutableBytes ResidentPixels::bytes() {
  std::call_once(fetched_, [&] {
    copy_ = allocate_on_heap(tensor.size_bytes());
    tensor.read(copy_->bytes());
  });
  return copy_->bytes();
}

Pixels resident_pixels(const PixelLayout& layout, Tensor samples) {
  return Pixels(layout, [&](std::size_t) { return std::make_shared<ResidentPixels>(std::move(samples)); });
}

Tensor tensor_of(const Context& gpu, const Pixels& pixels) {
  const auto* resident = dynamic_cast<const ResidentPixels*>(pixels.store.get());
  return resident ? resident->tensor : gpu.upload(pixels.bytes());
}

}  // namespace gpuc::image
