#include "image/device_renderer.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "gpu/window.hpp"
#include "image/batch_renderer.hpp"

namespace gpuc::image {
namespace {

Window window_of(const PixelLayout& layout, const Rect& rect) {
  return {(rect.origin[Y] * layout.width + rect.origin[X]) * layout.pixel_bytes(), rect.size[Y],
          rect.size[X] * layout.pixel_bytes(), layout.row_bytes()};
}

// The device has the part of the source that the tile needs by the time that the batch goes on.
Tile fetch_tile(const Context& gpu, Batch& batch, const Program& program, const Array& source, const Rect& rect) {
  if (const Tensor* resident = source.tensor())
    return {&program, rect, *resident, {{}, {program.input.width, program.input.height}}};
  const Rect wanted = program.view.source_of(program.rects_for(rect)[0]);
  const Window window = window_of(program.input, wanted);
  const Tensor samples = gpu.tensor<std::uint8_t>({window.bytes()});
  if (const Staging* staging = source.staging()) {
    batch.upload(*staging, window, samples);
  } else {
    upload_window(source.bytes(), window, samples);
  }
  return {&program, rect, samples, wanted};
}

}  // namespace

Workload submission_limits(const DeviceInfo& device, std::size_t budget) {
  constexpr std::size_t large_enough = 2 * gibibyte;  // More is no faster.
  // A fraction of a second on the slowest device of each type.
  const double taps = device.type == DeviceType::Discrete ? 0x1p32 : 0x1p29;
  return {static_cast<double>(std::min(budget, large_enough)), static_cast<double>(device.limits.buffer_range), taps};
}

Workload DeviceRenderer::limits(const Program& program) const {
  return submission_limits(gpu_.info(), budget_ - std::min(budget_, table_bytes(program)));
}

Array DeviceRenderer::render_tiles(const Program& program, const Array& source, const std::vector<Rect>& tiles,
                                   const std::stop_token& stop) const {
  Array result = make_pixels(program.output);
  for (const Rect& rect : tiles) {
    throw_if_cancelled(stop);
    Batch batch = gpu_.batch();
    const Tile tile = fetch_tile(gpu_, batch, program, source, rect);
    const Tensor made = add_tiles(gpu_, batch, {&tile, 1})[0];
    batch.submit();
    download_window(made, window_of(program.output, rect), result.bytes());
  }
  return result;
}

}  // namespace gpuc::image
