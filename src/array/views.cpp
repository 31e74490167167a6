#include "array/views.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

struct Axis {
  std::size_t length;
  std::size_t stride;
};

// An Array::Reader for a strided view. Long dense runs are read straight from the source, and scattered elements
// through a cached page of it. Axes that are contiguous with each other are merged, to make the runs longer.
class StridedReader {
 public:
  StridedReader(Array source, const Shape& shape, std::size_t first, const std::vector<std::size_t>& strides)
      : source_(std::move(source)), first_(first) {
    for (std::size_t i = strides.size(); i-- > 0;) {
      const Axis axis{shape[i], strides[i]};
      if (axes_.back().length == 1) {
        axes_.back() = axis;
      } else if (axis.stride == axes_.back().stride * axes_.back().length) {
        axes_.back().length *= axis.length;
      } else if (axis.length != 1) {
        axes_.push_back(axis);
      }
    }
  }

  void operator()(std::size_t first, MutableBytes into) const {
    constexpr std::size_t long_run = 64;
    constexpr std::size_t far = 1024;
    const std::size_t width = size_of(source_.dtype());
    const auto [length, stride] = axes_[0];
    // A page would hold few of the runs, and its other elements may be costly to decode.
    const bool are_far_apart = axes_.size() > 1 && axes_[1].stride >= far && axes_[0].stride == 1;
    Page page;
    while (!into.empty()) {
      const std::size_t count = std::min(length - first % length, into.size() / width);
      const std::size_t start = source_index(first);
      if (stride == 1 && (length >= long_run || are_far_apart)) {
        source_.read(start, into.first(count * width));
      } else if (stride >= far) {
        for (std::size_t i = 0; i < count; ++i) source_.read(start + i * stride, into.subspan(i * width, width));
      } else {
        for (std::size_t i = 0; i < count; ++i)
          std::memcpy(&into[i * width], element(start + i * stride, width, page), width);
      }
      first += count;
      into = into.subspan(count * width);
    }
  }

 private:
  struct Page {
    std::size_t first = 0;
    Bytes bytes;
  };

  std::size_t source_index(std::size_t index) const {
    std::size_t place = first_;
    for (const auto& [length, stride] : axes_) place += std::exchange(index, index / length) % length * stride;
    return place;
  }

  const std::uint8_t* element(std::size_t index, std::size_t width, Page& page) const {
    constexpr std::size_t page_elements = 4096;
    if (index < page.first || (index - page.first) * width >= page.bytes.size()) {
      page.first = round_down(index, page_elements);
      page.bytes.resize(std::min(page_elements, element_count(source_.shape()) - page.first) * width);
      source_.read(page.first, page.bytes);
    }
    return &page.bytes[(index - page.first) * width];
  }

  Array source_;
  std::size_t first_;
  std::vector<Axis> axes_{{1, 0}};  // The fastest first.
};

// `info` has the view's shape, and still the source's mask.
AnnotatedArray strided_view(const Array& source, ArrayInfo info, std::size_t first,
                            const std::vector<std::size_t>& strides) {
  const auto view_of = [&](const Array& array) {
    return Array::deferred(array.dtype(), info.shape, StridedReader(array, info.shape, first, strides));
  };
  if (info.mask) info.mask = view_of(*info.mask);
  return AnnotatedArray(view_of(source), info);
}

// An Array::Reader for some of the `count` bands of `source`. `first` counts elements of the chosen bands only.
void read_bands(const Array& source, std::size_t count, const std::vector<std::size_t>& bands, std::size_t first,
                MutableBytes into) {
  const std::size_t width = size_of(source.dtype());
  const std::size_t end = first + into.size() / width;
  const std::size_t cells_at_once = ceil_div(64 * kibibyte, count);
  Bytes cells;
  for (std::size_t next = first; next < end;) {
    const std::size_t start = next / bands.size();
    const std::size_t stop = std::min(start + cells_at_once, ceil_div(end, bands.size()));
    cells.resize((stop - start) * count * width);
    source.read(start * count, cells);
    for (std::size_t cell = 0, band = next % bands.size(); cell < stop - start; ++cell, band = 0) {
      for (; band < bands.size() && next < end; ++band)
        std::memcpy(&into[(next++ - first) * width], &cells[(cell * count + bands[band] - 1) * width], width);
    }
  }
}

}  // namespace

void require_band(std::size_t band, std::size_t bands) {
  if (band < 1 || band > bands) fail("there is no band {}: it has {}, counted from 1", band, bands);
}

AnnotatedArray bands_of(const AnnotatedArray& array, const std::vector<std::size_t>& bands) {
  ArrayInfo info = array.info();
  if (info.shape.size() > 3)
    fail("a band is the last axis of height x width x bands, but it is {}", format_shape(info.shape));
  const std::size_t count = info.bands();
  for (const std::size_t band : bands) require_band(band, count);
  if (info.shape.size() < 3 && bands.size() == 1) return array;
  if (info.shape.size() < 2) fail("bands need rows and columns, but the shape is {}", format_shape(info.shape));
  info.shape.resize(2);
  if (bands.size() > 1) info.shape.push_back(bands.size());
  const std::vector<Scaling> scalings = std::exchange(info.scalings, {});
  for (std::size_t i = 0; i < bands.size() && !scalings.empty(); ++i)
    info.scalings.push_back(scalings.at(bands[i] - 1));
  const auto picked = [&](const Array& source) {
    return Array::deferred(source.dtype(), info.shape, [=](std::size_t first, MutableBytes into) {
      read_bands(source, count, bands, first, into);
    });
  };
  if (info.mask) info.mask = picked(*info.mask);
  return AnnotatedArray(picked(array.values()), info);
}

Array cells_within(const Array& array, const Box& box) {
  Shape strides = row_major_strides(array.shape());
  std::size_t first = 0;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    first += box[axis].first * strides[axis];
    strides[axis] *= box[axis].step;
  }
  const bool is_one_run = run_length(box, array.shape()) == cell_count(box);
  if (array.tensor() && is_one_run) return Array(array.tensor()->slice(first, cell_count(box)));
  return Array::deferred(array.dtype(), shape_of(box), StridedReader(array, shape_of(box), first, strides));
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  Shape common = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    std::size_t& length = common[common.size() - shorter.size() + i];
    if (length == 1) length = shorter[i];
    if (shorter[i] != 1 && shorter[i] != length) return std::nullopt;
  }
  return common;
}

Shape shape_within(Shape shape, const std::optional<CellWindow>& window) {
  if (!window) return shape;
  const auto [x, y, width, height] = *window;
  if (shape.size() < 2) fail("a window needs rows and columns, but the shape is {}", format_shape(shape));
  if (x > shape[1] || width > shape[1] - x || y > shape[0] || height > shape[0] - y)
    fail("the window {}x{}+{}+{} does not lie within a raster {} wide and {} high", width, height, x, y, shape[1],
         shape[0]);
  shape[0] = height;
  shape[1] = width;
  return shape;
}

AnnotatedArray broadcast_to(const AnnotatedArray& array, const Shape& shape, const std::optional<CellWindow>& window) {
  ArrayInfo info = array.info();
  const Shape own = std::exchange(info.shape, shape_within(shape, window));
  if (own == shape && own == info.shape) return array;
  // A stride of 0 repeats the array along an axis that it lacks, or whose length is 1.
  const Shape own_strides = row_major_strides(own);
  const std::size_t new_axes = shape.size() - own.size();
  std::vector<std::size_t> strides(shape.size());
  for (std::size_t axis = 0; axis < own.size(); ++axis)
    strides[new_axes + axis] = own[axis] == 1 ? 0 : own_strides[axis];
  const bool keeps_its_grid = own.size() == shape.size() && own.size() >= 2 && own[0] == shape[0] && own[1] == shape[1];
  if (!keeps_its_grid) info.geo = {};
  if (window)
    info.geo = info.geo.moved(Affine::translation(static_cast<double>(window->x), static_cast<double>(window->y)));
  const std::size_t first = window ? window->y * strides[0] + window->x * strides[1] : 0;
  return strided_view(array.values(), std::move(info), first, strides);
}

}  // namespace gpuc
