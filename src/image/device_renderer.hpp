#pragma once

#include "gpu/context.hpp"
#include "image/renderer.hpp"

namespace gpuc::image {

/// What one submission may take, within a `budget` of device memory.
Workload submission_limits(const DeviceInfo& device, std::size_t budget);

/// Takes one picture of any size through the device, each tile as a batch of one.
/// `budget` is the device memory that a tile may take. Thread-safe.
class DeviceRenderer final : public Renderer {
 public:
  DeviceRenderer(Context gpu, std::size_t budget) : gpu_(std::move(gpu)), budget_(budget) {}
  explicit DeviceRenderer(const Context& gpu) : DeviceRenderer(gpu, gpu.memory_budget()) {}

 private:
  Workload limits(const Program& program) const override;
  Array render_tiles(const Program& program, const Array& source, const std::vector<Rect>& tiles,
                     const std::stop_token& stop) const override;

  Context gpu_;
  std::size_t budget_;
};

}  // namespace gpuc::image
