#include "calc/execute/reshape.hpp"

namespace gpuc::calc {

// Both shapes fall into groups of axes that hold the same number of cells. Within a group, the source covers a
// consecutive run of cells, so the box keeps its own strides there.
ReshapedBox::ReshapedBox(const Shape& from, const Shape& to, const Box& box) : source(from.size()), strides(to.size()) {
  std::size_t from_end = from.size();
  std::size_t to_end = to.size();
  std::size_t inner_cells = 1;  // Of the source box, in the later groups.
  while (from_end > 0 && to_end > 0) {
    std::size_t from_begin = from_end - 1;
    std::size_t to_begin = to_end - 1;
    for (std::size_t from_cells = from[from_begin], to_cells = to[to_begin]; from_cells != to_cells;) {
      if (from_cells < to_cells) {
        from_cells *= from[--from_begin];
      } else {
        to_cells *= to[--to_begin];
      }
    }

    if (from_end - from_begin == 1 && to_end - to_begin == 1) {
      source[from_begin] = box[to_begin];
      strides[to_begin] = inner_cells;
    } else {
      std::size_t first = 0;
      std::size_t last = 0;
      std::size_t weight = 1;
      for (std::size_t axis = to_end; axis-- > to_begin; weight *= to[axis]) {
        first += box[axis].first * weight;
        last += box[axis].last() * weight;
        strides[axis] = box[axis].step * weight * inner_cells;
      }
      bool has_diverged = false;
      for (std::size_t axis = from_begin; axis < from_end; ++axis) {
        weight /= from[axis];
        const std::size_t low = first / weight % from[axis];
        const std::size_t high = last / weight % from[axis];
        source[axis] = has_diverged ? Range{0, from[axis]} : Range{low, high - low + 1};
        if (has_diverged) offset += low * weight * inner_cells;
        has_diverged |= low != high;
      }
    }
    for (std::size_t axis = from_begin; axis < from_end; ++axis) inner_cells *= source[axis].count;
    from_end = from_begin;
    to_end = to_begin;
  }
}

}  // namespace gpuc::calc
