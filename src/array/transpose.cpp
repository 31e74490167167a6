#include "array/transpose.hpp"

#include <algorithm>
#include <functional>

#include "base/checked.hpp"
#include "base/parallel.hpp"

namespace gpuc {
namespace {

// A batch of matrices to transpose from one array into another. Strides and offsets are in elements.
struct Planes {
  std::size_t count;
  std::size_t rows;  // Of a matrix in the source.
  std::size_t columns;
  std::size_t from_stride;
  std::size_t to_stride;
  // Where the matrix of that number starts, in the source and in the result.
  std::function<std::pair<std::size_t, std::size_t>(std::size_t)> offsets;
};

// In tiles, so that both sides stay in the cache.
template <class Word>
void transpose_words(std::span<const Word> from, std::span<Word> to, const Planes& planes) {
  constexpr std::size_t tile = 32;
  constexpr std::size_t elements_in_a_task = 1 << 18;
  const std::size_t strips = ceil_div(planes.columns, tile);
  const std::size_t grain = ceil_div(elements_in_a_task, planes.rows * std::min(tile, planes.columns));
  parallel_ranges(planes.count * strips, grain, available_threads(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t task = begin; task < end; ++task) {
      const auto [source, target] = planes.offsets(task / strips);
      const std::size_t left = task % strips * tile;
      for (std::size_t top = 0; top < planes.rows; top += tile) {
        for (std::size_t column = left; column < std::min(planes.columns, left + tile); ++column) {
          for (std::size_t row = top; row < std::min(planes.rows, top + tile); ++row) {
            to[target + column * planes.to_stride + row] = from[source + row * planes.from_stride + column];
          }
        }
      }
    }
  });
}

Array transposed(const Array& array, Shape shape, const Planes& planes) {
  Array result(array.dtype(), std::move(shape));
  const auto as = [&]<class Word>(Word) {
    if (sizeof(Word) != size_of(array.dtype()) || array.bytes().empty()) return;
    transpose_words(view_as<Word>(array.bytes()), mutable_view_as<Word>(result.bytes()), planes);
  };
  as(std::uint8_t{});
  as(std::uint16_t{});
  as(std::uint32_t{});
  as(std::uint64_t{});
  return result;
}

}  // namespace

Array reverse_axes(const Array& array) {
  const Shape& shape = array.shape();
  const std::size_t rows = shape.size() > 1 ? shape.front() : 1;
  const std::size_t columns = shape.empty() ? 1 : shape.back();
  const Shape middle = shape.size() > 2 ? Shape(shape.begin() + 1, shape.end() - 1) : Shape();
  const std::size_t count = element_count(middle);
  const auto offsets = [&](std::size_t plane) {
    std::size_t mirrored = 0;
    for (std::size_t axis = middle.size(), rest = plane; axis-- > 0; rest /= middle[axis]) {
      mirrored = mirrored * middle[axis] + rest % middle[axis];
    }
    return std::pair(plane * columns, mirrored * rows);
  };
  return transposed(array, {shape.rbegin(), shape.rend()},
                    {count, rows, columns, count * columns, count * rows, offsets});
}

Array transpose(Array array) {
  Shape shape = array.shape();
  if (shape.size() < 2) return array;
  const std::size_t rows = shape[shape.size() - 2];
  const std::size_t columns = shape.back();
  std::swap(shape[shape.size() - 2], shape.back());
  const std::size_t count = element_count({shape.begin(), shape.end() - 2});
  const auto offsets = [&](std::size_t plane) { return std::pair(plane * rows * columns, plane * rows * columns); };
  return transposed(array, std::move(shape), {count, rows, columns, columns, rows, offsets});
}

}  // namespace gpuc
