#include "array/box.hpp"

#include <algorithm>
#include <numeric>

#include "base/checked.hpp"

namespace gpuc {

Box whole_box(const Shape& shape) {
  Box box;
  for (const std::size_t length : shape) box.push_back({0, length});
  return box;
}

Shape shape_of(const Box& box) {
  Shape shape;
  for (const Range& range : box) shape.push_back(range.count);
  return shape;
}

std::size_t cell_count(const Box& box) { return element_count(shape_of(box)); }

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

bool contains(const Box& outer, const Box& inner) {
  return std::ranges::equal(outer, inner, [](const Range& large, const Range& small) {
    const bool lies_within = small.first >= large.first && small.last() <= large.last();
    return lies_within && (small.first - large.first) % large.step == 0 &&
           (small.count == 1 || small.step % large.step == 0);
  });
}

Box hull(const std::vector<Box>& boxes) {
  Box all = boxes.at(0);
  for (const Box& box : boxes) {
    for (std::size_t axis = 0; axis < all.size(); ++axis) {
      const std::size_t first = std::min(all[axis].first, box[axis].first);
      const std::size_t apart = std::max(all[axis].first, box[axis].first) - first;
      const std::size_t last = std::max(all[axis].last(), box[axis].last());
      const std::size_t step = std::gcd(std::gcd(all[axis].step, box[axis].step), apart);
      all[axis] = {first, (last - first) / step + 1, step};
    }
  }
  return all;
}

std::size_t run_length(const Box& box, const Shape& shape) {
  std::size_t run = 1;
  for (std::size_t axis = box.size(); axis-- > 0;) {
    if (box[axis].step != 1) break;
    run *= box[axis].count;
    if (box[axis].count != shape[axis]) break;
  }
  return run;
}

void for_each_run(const Box& part, const Box& whole,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& visit) {
  Box within;
  for (std::size_t axis = 0; axis < part.size(); ++axis)
    within.push_back({(part[axis].first - whole[axis].first) / whole[axis].step, part[axis].count});
  const Shape strides = row_major_strides(shape_of(whole));
  const std::size_t run = run_length(within, shape_of(whole));
  const std::size_t cells = cell_count(part);
  for (std::size_t first = 0; first < cells; first += run) {
    std::size_t place = 0;
    for (std::size_t axis = within.size(), rest = first; axis-- > 0; rest /= within[axis].count)
      place += (within[axis].first + rest % within[axis].count) * strides[axis];
    visit(first, place, run);
  }
}

std::size_t Pieces::size() const {
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < box_.size(); ++axis) count *= ceil_div(box_[axis].count, piece_[axis]);
  return count;
}

Box Pieces::operator[](std::size_t number) const {
  Box piece = box_;
  for (std::size_t axis = box_.size(); axis-- > 0;) {
    const std::size_t along = ceil_div(box_[axis].count, piece_[axis]);
    const std::size_t before = number % along * piece_[axis];
    number /= along;
    piece[axis].first += before * box_[axis].step;
    piece[axis].count = std::min(piece_[axis], box_[axis].count - before);
  }
  return piece;
}

}  // namespace gpuc
