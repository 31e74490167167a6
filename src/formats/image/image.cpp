#include "formats/image/image.hpp"

#include "base/host_memory.hpp"

namespace gpuc {
namespace {

class HeapPixels final : public PixelStore {
 public:
  explicit HeapPixels(std::size_t size) : buffer_(size) {}
  MutableBytes bytes() override { return buffer_.bytes(); }

 private:
  HostBuffer buffer_;
};

}  // namespace

std::shared_ptr<PixelStore> allocate_on_heap(std::size_t bytes) { return std::make_shared<HeapPixels>(bytes); }

}  // namespace gpuc
