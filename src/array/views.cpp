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

// Long dense runs are read straight from the source, and anything else through a page of it.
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
    const std::size_t width = size_of(source_.dtype());
    const auto [length, stride] = axes_[0];
    Page page;
    while (!into.empty()) {
      const std::size_t count = std::min(length - first % length, into.size() / width);
      const std::size_t start = place_of(first);
      if (stride == 1 && length >= long_run) {
        source_.read(start, into.first(count * width));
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

  std::size_t place_of(std::size_t index) const {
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

}  // namespace

void require_band(std::size_t band, std::size_t bands) {
  if (band < 1 || band > bands) fail("there is no band {}: it has {}, counted from 1", band, bands);
}

AnnotatedArray band_of(const AnnotatedArray& array, std::size_t band) {
  ArrayInfo info = array.info();
  if (info.shape.size() > 3)
    fail("a band is the last axis of height x width x bands, but it is {}", format_shape(info.shape));
  const std::size_t bands = info.shape.size() == 3 ? info.shape[2] : 1;
  require_band(band, bands);
  if (info.shape.size() < 3) return array;
  info.shape.pop_back();
  if (!info.scalings.empty()) info.scalings = {info.scalings.at(band - 1)};
  return strided_view(array.values(), info, band - 1, std::vector{info.shape[1] * bands, bands});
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

AnnotatedArray spread_over(const AnnotatedArray& array, const Shape& shape, const std::optional<CellWindow>& window) {
  ArrayInfo info = array.info();
  const Shape own = std::exchange(info.shape, shape_within(shape, window));
  if (own == shape && own == info.shape) return array;
  std::vector<std::size_t> strides(shape.size());
  for (std::size_t i = 1, stride = 1; i <= own.size(); stride *= own[own.size() - i++])
    strides[shape.size() - i] = own[own.size() - i] == 1 ? 0 : stride;
  const bool keeps_its_grid = own.size() == shape.size() && own.size() >= 2 && own[0] == shape[0] && own[1] == shape[1];
  if (!keeps_its_grid) info.geo = {};
  if (window)
    info.geo = info.geo.moved(Affine::translation(static_cast<double>(window->x), static_cast<double>(window->y)));
  return strided_view(array.values(), std::move(info), window ? window->y * strides[0] + window->x * strides[1] : 0,
                      strides);
}

}  // namespace gpuc
