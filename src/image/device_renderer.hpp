#pragma once

#include <semaphore>

#include "gpu/context.hpp"
#include "image/renderer.hpp"

namespace gpuc::image {

class DeviceRenderer final : public Renderer {
 public:
  /// The `budget` of device memory is shared out among up to `callers` threads; if it is small, they take turns.
  DeviceRenderer(Context gpu, std::size_t callers, std::size_t budget);
  DeviceRenderer(const Context& gpu, std::size_t callers) : DeviceRenderer(gpu, callers, gpu.memory_budget()) {}

  /// Memory that the device reaches directly. A picture that is decoded into it, and its result, are never copied on
  /// the host.
  static std::shared_ptr<PixelStore> allocate(const Context& gpu, std::size_t bytes);

 private:
  TileLimits limits(const Program& program) const override;
  Pixels render_tiles(const Program& program, Pixels source, const std::vector<Rect>& tiles,
                      const std::stop_token& stop, Place place) override;

  Context gpu_;
  std::size_t budget_;
  std::size_t shares_;
  std::counting_semaphore<> free_shares_;
};

}  // namespace gpuc::image
