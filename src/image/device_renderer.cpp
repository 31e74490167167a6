#include "image/device_renderer.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "gpu/window.hpp"
#include "image/pass_kernel.hpp"

namespace gpuc::image {
namespace {

constexpr std::size_t smallest_share = 64 * mebibyte;
constexpr std::size_t largest_share = 512 * mebibyte;   // Larger tiles are no faster.
constexpr std::size_t largest_staged = 128 * mebibyte;  // Staging memory cannot be swapped out, and is slow to get.

class StagedPixels final : public PixelStore {
 public:
  explicit StagedPixels(Staging memory) : staging(std::move(memory)) {}
  MutableBytes bytes() override { return staging.bytes(); }

  Staging staging;
};

Window window_of(const PixelLayout& layout, const Rect& rect) {
  return {(rect.origin[Y] * layout.width + rect.origin[X]) * layout.pixel_bytes(), rect.size[Y],
          rect.size[X] * layout.pixel_bytes(), layout.row_bytes()};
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

DeviceRenderer::DeviceRenderer(Context gpu, std::size_t callers)
    : gpu_(std::move(gpu)),
      shares_(std::clamp<std::size_t>(gpu_.memory_budget() / smallest_share, 1, callers)),
      free_shares_(narrow<std::ptrdiff_t>(shares_)) {}

std::shared_ptr<PixelStore> DeviceRenderer::allocate(const Context& gpu, std::size_t bytes) {
  if (bytes > largest_staged) return allocate_on_heap(bytes);
  return std::make_shared<StagedPixels>(gpu.staging(bytes));
}

TileLimits DeviceRenderer::limits(const Program& program) const {
  const std::size_t share = std::min(gpu_.memory_budget() / shares_, largest_share);
  // A fraction of a second on the slowest device of each type.
  const double taps = gpu_.info().type == DeviceType::Discrete ? 0x1p32 : 0x1p29;
  return {share - std::min(share, PassKernel::table_bytes(program)), gpu_.info().limits.buffer_range, taps};
}

Pixels DeviceRenderer::render_tiles(const Program& program, Pixels source, const std::vector<Rect>& tiles,
                                    const std::stop_token& stop) {
  free_shares_.acquire();
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> share(
      &free_shares_, [](auto* s) { s->release(); });
  std::vector<PassKernel> kernels;
  kernels.reserve(program.passes.size());
  for (std::size_t i = 0; i < program.passes.size(); ++i) kernels.emplace_back(gpu_, program, i);

  const auto* staged = dynamic_cast<const StagedPixels*>(source.store.get());
  const bool direct_output = staged && tiles.size() == 1 && program.output.bytes() <= largest_staged;
  const Pixels result(program.output, [&](std::size_t bytes) {
    if (!direct_output) return allocate_on_heap(bytes);
    return source.store.use_count() == 1 && bytes == source.bytes().size() ? source.store : allocate(gpu_, bytes);
  });

  for (const Rect& tile : tiles) {
    throw_if_cancelled(stop);
    const std::vector<Rect> rects = program.rects_for(tile);
    const Rect held = program.view.source_of(rects[0]);
    const Window window = window_of(source.layout, held);
    const Tensor samples = gpu_.tensor<std::uint8_t>({window.bytes()});
    Batch batch = gpu_.batch();
    if (staged) {
      batch.upload(staged->staging, window, samples);
    } else {
      upload_window(source.bytes(), window, samples);
    }
    const Tensor made = add_passes(gpu_, batch, program, kernels, {samples, held}, rects);
    if (direct_output) {
      batch.download(made, dynamic_cast<const StagedPixels&>(*result.store).staging).submit().wait();
    } else {
      batch.submit();
      download_window(made, window_of(result.layout, tile), result.bytes());
    }
  }
  return result;
}

}  // namespace gpuc::image
