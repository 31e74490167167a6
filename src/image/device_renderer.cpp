#include "image/device_renderer.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "base/permit.hpp"
#include "gpu/window.hpp"
#include "image/device_pixels.hpp"
#include "image/pass_kernel.hpp"

namespace gpuc::image {
namespace {

constexpr std::size_t smallest_share = 64 * mebibyte;
constexpr std::size_t largest_share = 512 * mebibyte;   // Larger tiles are no faster.
constexpr std::size_t largest_staged = 128 * mebibyte;  // Staging memory cannot be swapped out, and is slow to get.

Window window_of(const PixelLayout& layout, const Rect& rect) {
  return {(rect.origin[Y] * layout.width + rect.origin[X]) * layout.pixel_bytes(), rect.size[Y],
          rect.size[X] * layout.pixel_bytes(), layout.row_bytes()};
}

// Has the device hold at least this part of the source by the time that the batch goes on.
PassKernel::Part fetch(const Context& gpu, Batch& batch, const Pixels& source, const Rect& wanted) {
  if (const auto* resident = dynamic_cast<const ResidentPixels*>(source.store.get()))
    return {resident->tensor, {{}, {source.layout.width, source.layout.height}}};
  const Window window = window_of(source.layout, wanted);
  const Tensor samples = gpu.tensor<std::uint8_t>({window.bytes()});
  if (const auto* staged = dynamic_cast<const StagedPixels*>(source.store.get())) {
    batch.upload(staged->staging, window, samples);
  } else {
    upload_window(source.bytes(), window, samples);
  }
  return {samples, wanted};
}

// Adds every pass over one tile to the batch, and gives the tensor that will hold the tile's samples.
Tensor add_passes(const Context& gpu, Batch& batch, const Program& program, const std::vector<PassKernel>& kernels,
                  const PassKernel::Part& source, const std::vector<Rect>& rects) {
  std::vector<PassKernel::Part> parts{source};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const std::size_t pixel_bytes = i + 1 == kernels.size() ? program.output.pixel_bytes() : sizeof(Rgba<float>);
    parts.push_back({gpu.tensor<std::uint8_t>({round_up(rects[i].area(), 4) * pixel_bytes}), rects[i]});
    kernels[i].dispatch(batch, parts[i], parts[program.passes[i].reads_kept ? i - 1 : i], parts[i + 1]);
  }
  return parts.back().tensor.slice(0, rects.back().area() * program.output.pixel_bytes());
}

}  // namespace

DeviceRenderer::DeviceRenderer(Context gpu, std::size_t callers, std::size_t budget)
    : gpu_(std::move(gpu)),
      budget_(budget),
      shares_(std::clamp<std::size_t>(budget_ / smallest_share, 1, callers)),
      free_shares_(narrow<std::ptrdiff_t>(shares_)) {}

std::shared_ptr<PixelStore> DeviceRenderer::allocate(const Context& gpu, std::size_t bytes) {
  if (bytes > largest_staged) return allocate_on_heap(bytes);
  return std::make_shared<StagedPixels>(gpu.staging(bytes));
}

TileLimits DeviceRenderer::limits(const Program& program) const {
  const std::size_t share = std::min(budget_ / shares_, largest_share);
  // A fraction of a second on the slowest device of each type.
  const double taps = gpu_.info().type == DeviceType::Discrete ? 0x1p32 : 0x1p29;
  return {share - std::min(share, PassKernel::table_bytes(program)), gpu_.info().limits.buffer_range, taps};
}

Pixels DeviceRenderer::render_tiles(const Program& program, Pixels source, const std::vector<Rect>& tiles,
                                    const std::stop_token& stop, Place place) {
  const Permit share = await_permit(free_shares_);
  std::vector<PassKernel> kernels;
  kernels.reserve(program.passes.size());
  for (std::size_t i = 0; i < program.passes.size(); ++i) kernels.emplace_back(gpu_, program, i);

  const auto add_tile = [&](Batch& batch, const Rect& tile) {
    throw_if_cancelled(stop);
    const std::vector<Rect> rects = program.rects_for(tile);
    return add_passes(gpu_, batch, program, kernels, fetch(gpu_, batch, source, program.view.source_of(rects[0])),
                      rects);
  };
  const bool is_staged = dynamic_cast<const StagedPixels*>(source.store.get()) != nullptr;
  const bool is_resident = dynamic_cast<const ResidentPixels*>(source.store.get()) != nullptr;

  if (tiles.size() == 1 && place == Place::Device) {
    Batch batch = gpu_.batch();
    const Tensor made = add_tile(batch, tiles[0]);
    batch.submit();
    return resident_pixels(program.output, made);
  }
  if (tiles.size() == 1 && (is_staged || is_resident) && program.output.bytes() <= largest_staged) {
    const Pixels result(program.output, [&](std::size_t bytes) {
      return is_staged && source.store.use_count() == 1 && bytes == source.bytes().size() ? source.store
                                                                                          : allocate(gpu_, bytes);
    });
    Batch batch = gpu_.batch();
    const Tensor made = add_tile(batch, tiles[0]);
    batch.download(made, dynamic_cast<const StagedPixels&>(*result.store).staging).submit().wait();
    return result;
  }
  const Pixels result(program.output);
  for (const Rect& tile : tiles) {
    Batch batch = gpu_.batch();
    const Tensor made = add_tile(batch, tile);
    batch.submit();
    download_window(made, window_of(result.layout, tile), result.bytes());
  }
  return result;
}

}  // namespace gpuc::image
