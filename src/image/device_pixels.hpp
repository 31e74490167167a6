#pragma once

#include <mutex>

#include "formats/image/image.hpp"
#include "gpu/context.hpp"

namespace gpuc::image {

/// Host memory that the device reaches directly.
class StagedPixels final : public PixelStore {
 public:
  explicit StagedPixels(Staging memory) : staging(std::move(memory)) {}
  MutableBytes bytes() override { return staging.bytes(); }

  Staging staging;
};

/// Pixels on the device. They cross the bus only if the host asks for them, and it must not change them.
class ResidentPixels final : public PixelStore {
 public:
  explicit ResidentPixels(Tensor samples) : tensor(std::move(samples)) {}
  MutableBytes bytes() override;

  Tensor tensor;

 private:
  std::once_flag fetched_;
  std::shared_ptr<PixelStore> copy_;
};

Pixels resident_pixels(const PixelLayout& layout, Tensor samples);

/// Uploads them, unless they are resident.
Tensor tensor_of(const Context& gpu, const Pixels& pixels);

}  // namespace gpuc::image
