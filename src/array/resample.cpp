#include "array/resample.hpp"

#include <cmath>

#include "base/checked.hpp"

namespace gpuc {

Resampling::Axis::Axis(std::size_t length, std::size_t first, std::size_t count, std::size_t size)
    : raster_length(length),
      step(static_cast<double>(count) / static_cast<double>(size)),
      before(checked_product(first, size) / count),
      within(size),
      start(static_cast<double>(first) - static_cast<double>(before) * step),
      total(std::max(before + size,
                     static_cast<std::size_t>(std::ceil((static_cast<double>(length) - start) / step - 0.5)))) {}

std::size_t Resampling::Axis::source_of(std::size_t position, std::size_t cells) const {
  const double centre = start + (static_cast<double>(position) + 0.5) * step;
  return static_cast<std::size_t>(centre * static_cast<double>(cells) / static_cast<double>(raster_length));
}

Resampling::Resampling(const Shape& raster, const CellWindow& window, std::array<std::size_t, 2> size)
    : rows_(raster[0], window.y, window.height, size[1]), columns_(raster[1], window.x, window.width, size[0]) {}

// Past the edge it gives zeros.
Array Resampling::sampled(const Array& source) const {
  Shape shape = source.shape();
  const std::size_t height = std::exchange(shape[0], rows_.total);
  const std::size_t width = std::exchange(shape[1], columns_.total);
  const std::size_t bands = element_count({shape.begin() + 2, shape.end()});
  const std::size_t size = size_of(source.dtype());
  const auto read = [=, rows = rows_, columns = columns_](std::size_t first, MutableBytes into) {
    std::ranges::fill(into, 0);
    Bytes row;
    for (std::size_t count = 0; !into.empty(); first += count, into = into.subspan(count * size)) {
      const std::size_t along = first % (columns.total * bands);
      count = std::min(columns.total * bands - along, into.size() / size);
      const std::size_t y = rows.source_of(first / (columns.total * bands), height);
      const std::size_t left = columns.source_of(along / bands, width);
      const std::size_t right = std::min(columns.source_of((along + count - 1) / bands, width) + 1, width);
      if (y >= height || left >= width) continue;
      row.resize((right - left) * bands * size);
      source.read((y * width + left) * bands, row);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t x = columns.source_of((along + i) / bands, width);
        if (x < width) std::memcpy(&into[i * size], &row[((x - left) * bands + (along + i) % bands) * size], size);
      }
    }
  };
  return Array::deferred(source.dtype(), shape, read);
}

AnnotatedArray Resampling::of(const AnnotatedArray& source, const Georeferencing& geo) const {
  ArrayInfo info = source.info();
  const auto passes_edge = [](const Axis& axis) {
    return axis.source_of(axis.total - 1, axis.raster_length) >= axis.raster_length;
  };
  if (!info.mask && (passes_edge(rows_) || passes_edge(columns_)))
    info.mask =
        Array::deferred(DType::U8, info.shape, [](std::size_t, MutableBytes into) { std::ranges::fill(into, 1); });
  if (info.mask) info.mask = sampled(*info.mask);
  info.geo = geo.moved({{columns_.start, columns_.step, 0, rows_.start, 0, rows_.step}});
  return AnnotatedArray(sampled(source.values()), info);
}

}  // namespace gpuc
