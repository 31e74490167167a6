#include "image/streaming.hpp"

#include <algorithm>
#include <mutex>

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "image/cpu_passes.hpp"
#include "image/cpu_renderer.hpp"

namespace gpuc::image {
namespace {

// A patch, with what keeps its memory, if that is not the caller's.
struct HeldPatch {
  Patch patch;
  std::shared_ptr<HostBuffer> memory = {};
};

// Gives the memory of finished bands to later ones. Through the heap, they would fragment it. Thread-safe.
class BandPool {
 public:
  explicit BandPool(const PixelLayout& layout) : row_bytes_(layout.row_bytes()) {}

  // Of whole rows. The pool must outlive it.
  HeldPatch take(const Rect& rows) {
    const std::size_t size = rows.size[Y] * row_bytes_;
    std::unique_ptr<HostBuffer> buffer = take_spare();
    // Bands differ by a few rows.
    if (!buffer || buffer->bytes().size() < size) buffer = std::make_unique<HostBuffer>(size + size / 8);
    const MutableBytes bytes = buffer->bytes().first(size);
    const auto give_back = [this](HostBuffer* finished) {
      const std::scoped_lock lock(mutex_);
      spare_.emplace_back(finished);
    };
    return {{bytes, rows}, {buffer.release(), give_back}};
  }

 private:
  std::unique_ptr<HostBuffer> take_spare() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) {
      spare_.reserve(++made_);  // So that giving one back cannot throw.
      return nullptr;
    }
    std::unique_ptr<HostBuffer> buffer = std::move(spare_.back());
    spare_.pop_back();
    return buffer;
  }

  std::size_t row_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HostBuffer>> spare_;
  std::size_t made_ = 0;
};

Rect source_rows_for(const Program& program, const Rect& band) {
  const Rect read = program.view.source_of(program.rects_for(band)[0]);
  return {{0, read.origin[Y]}, {program.input.width, read.size[Y]}};
}

// Whether the result's top is made from the source's bottom, or its left if the view is transposed.
bool runs_backwards(const View& view) {
  const View::Strides strides = view.strides({{}, {1, 1}}, {{}, {1, 1}});
  return (view.transposed() ? strides.across : strides.down) < 0;
}

// Gives each band the rows of the source that it reads. The bands are in the order of those rows. Thread-safe.
class SourceBands {
 public:
  SourceBands(const Program& program, const BandSource& source, std::span<const Rect> bands)
      : program_(program), source_(source), bands_(bands), pool_(program.input), ready_(bands.size()) {}

  // Once for each band.
  HeldPatch take(std::size_t band) {
    if (const Array* whole = std::get_if<Array>(&source_)) return {Patch::of(*whole)};
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    try {
      for (; next_band_ <= band; ++next_band_)
        ready_[next_band_] = decode(source_rows_for(program_, bands_[next_band_]));
      if (next_band_ == bands_.size()) skip_to(program_.input.height);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    return std::exchange(ready_[band], {});
  }

 private:
  HeldPatch decode(const Rect& rows) {
    const std::size_t row_bytes = program_.input.row_bytes();
    skip_to(rows.origin[Y]);
    HeldPatch band = pool_.take(rows);
    const std::size_t shared = std::min(next_row_ - rows.origin[Y], rows.size[Y]) * row_bytes;
    if (shared > 0) {
      const std::size_t first = (rows.origin[Y] - latest_.patch.rect.origin[Y]) * row_bytes;
      std::ranges::copy(latest_.patch.bytes.subspan(first, shared), band.patch.bytes.begin());
    }
    read(band.patch.bytes.subspan(shared));
    return latest_ = std::move(band);
  }

  void skip_to(std::size_t row) {
    constexpr std::size_t at_once = 16;
    while (next_row_ < row) read(HostBuffer(std::min(at_once, row - next_row_) * program_.input.row_bytes()).bytes());
  }

  void read(MutableBytes rows) {
    if (!rows.empty()) std::get<RowDecoder>(source_)(rows);
    next_row_ += rows.size() / program_.input.row_bytes();
  }

  const Program& program_;
  const BandSource& source_;
  std::span<const Rect> bands_;
  BandPool pool_;
  std::mutex mutex_;
  std::vector<HeldPatch> ready_;
  HeldPatch latest_;
  std::size_t next_band_ = 0;
  std::size_t next_row_ = 0;
  std::exception_ptr failure_;
};

class BandRenderer {
 public:
  BandRenderer(const Program& program, const BandSource& source, const Size& tile, std::vector<Rect> bands,
               std::size_t threads, std::stop_token stop)
      : passes_(program),
        tile_(tile),
        bands_(std::move(bands)),
        sources_(program, source, bands_),
        threads_(threads),
        stop_(std::move(stop)) {}

  const std::vector<Rect>& bands() const { return bands_; }

  // Where there are few bands, each gets several threads.
  std::size_t threads_per_band() const { return ceil_div(threads_, bands_.size()); }

  void render(std::size_t band, const Patch& result) {
    throw_if_cancelled(stop_);
    const HeldPatch source = sources_.take(band);
    // A band may be a little thicker than a tile, and is then not worth cutting.
    const Rect& rect = bands_[band];
    const std::vector<Rect> tiles =
        tiles_of(rect, {tile_[X], ceil_div(rect.size[Y], std::max<std::size_t>(rect.size[Y] / tile_[Y], 1))});
    parallel_for(tiles.size(), threads_per_band(), [&](std::size_t i) {
      throw_if_cancelled(stop_);
      passes_.render(source.patch, tiles[i], result);
    });
  }

 private:
  CpuPasses passes_;
  Size tile_;
  std::vector<Rect> bands_;
  SourceBands sources_;
  std::size_t threads_;
  std::stop_token stop_;
};

Rect all_of(const PixelLayout& layout) { return {{}, {layout.width, layout.height}}; }

// Only one thread at a time can use a codec, and handing it over may mean waking a thread. So bands are thick, while
// there are many.
std::size_t least_band_rows(const PixelLayout& layout, std::size_t threads) {
  return threads == 1 ? 1 : std::min(8 * mebibyte / threads / layout.row_bytes(), layout.height / (8 * threads));
}

// `rows` starts with the row above `top`, unless that is 0. Gives the steps that write them, which still need `rows`.
std::vector<std::function<void()>> encode_strips(StripEncoder& encoder, const Patch& rows, std::size_t top,
                                                 std::size_t threads) {
  const std::size_t row_bytes = rows.bytes.size() / rows.rect.size[Y];
  const std::size_t end = rows.rect.origin[Y] + rows.rect.size[Y];
  const auto rows_at = [&](std::size_t first, std::size_t count) {
    return rows.bytes.subspan((first - rows.rect.origin[Y]) * row_bytes, count * row_bytes);
  };
  std::vector<std::function<void()>> writes(ceil_div(end - top, encoder.strip_rows()));
  parallel_for(writes.size(), threads, [&](std::size_t i) {
    const std::size_t first = top + i * encoder.strip_rows();
    writes[i] = encoder.encode(first, first == 0 ? MutableBytes() : rows_at(first - 1, 1),
                               rows_at(first, std::min(encoder.strip_rows(), end - first)));
  });
  return writes;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): each cut leaves fewer passes.
Array render_in_bands(const Program& program, const BandSource& source, std::size_t threads,
                      const std::stop_token& stop) {
  const CpuRenderer renderer(threads);
  if (const Array* whole = std::get_if<Array>(&source)) return renderer.render(program, *whole, stop);
  const Renderer::Tiling tiling = renderer.tiling_for(program);
  if (const auto* halves = std::get_if<1>(&tiling))
    return renderer.render(halves->second, render_in_bands(halves->first, source, threads, stop), stop);

  const Size& tile = std::get<Size>(tiling);
  const Rect whole = all_of(program.output);
  const Size band = program.view.transposed() ? Size{tile[X], whole.size[Y]} : Size{whole.size[X], tile[Y]};
  std::vector<Rect> bands = tiles_of(whole, band);
  if (runs_backwards(program.view)) std::ranges::reverse(bands);
  BandRenderer banded(program, source, tile, std::move(bands), threads, stop);
  Array result = make_pixels(program.output);
  parallel_for(banded.bands().size(), threads, [&](std::size_t i) { banded.render(i, Patch::of(result)); });
  return result;
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
void render_in_bands(const Program& program, const BandSource& source, StripEncoder& encoder, std::size_t threads,
                     const std::stop_token& stop) {
  const Renderer::Tiling tiling = CpuRenderer(threads).tiling_for(program);
  if (const auto* halves = std::get_if<1>(&tiling))
    return render_in_bands(halves->second, render_in_bands(halves->first, source, threads, stop), encoder, threads,
                           stop);
  if (std::holds_alternative<RowDecoder>(source) && (program.view.transposed() || runs_backwards(program.view))) {
    const Array whole = render_in_bands(program, source, threads, stop);
    for (const auto& write : encode_strips(encoder, Patch::of(whole), 0, threads)) write();
    return;
  }

  const Size& tile = std::get<Size>(tiling);
  const PixelLayout& output = program.output;
  const std::size_t wanted_rows = std::max(tile[Y], least_band_rows(output, threads));
  const std::size_t band_rows = std::max<std::size_t>(wanted_rows / encoder.strip_rows(), 1) * encoder.strip_rows();
  std::vector<Rect> bands = tiles_of(all_of(output), {output.width, band_rows});
  for (Rect& band : std::span(bands).subspan(1)) {
    --band.origin[Y];
    ++band.size[Y];
  }
  BandRenderer banded(program, source, tile, std::move(bands), threads, stop);
  BandPool results(output);
  parallel_in_order(banded.bands().size(), threads, [&](std::size_t i) -> std::function<void()> {
    const HeldPatch rows = results.take(banded.bands()[i]);
    banded.render(i, rows.patch);
    return [rows, writes = encode_strips(encoder, rows.patch, i * band_rows, banded.threads_per_band())] {
      for (const auto& write : writes) write();
    };
  });
}

}  // namespace gpuc::image
