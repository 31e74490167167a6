// A stencil: it combines the window around each cell. The cells are outer x height x width x inner.
//
// An invocation makes ROWS results, one below another. With more than one, it first tries them all as if no cell were
// missing or past an edge, which needs no checks, and lets their windows share rows. Both ways add in the same order.

#include "calc/store.glsl"
#include "calc/total.glsl"

layout(local_size_x = 128) in;
layout(push_constant) uniform Sizes {
  uint threads, inner_length, height, width;
  uint result_height, result_width;
  uint down, across;  // The window's radii. With more than one row, DOWN and ACROSS are the same.
  int top, left;      // The centre of the first window.
};

#ifdef HAS_INNER_AXIS
#define inner inner_length
#else
const uint inner = 1;
#endif

// Horn's weights, for the three places in a row or a column of the window.
#define DIFFERENCE(place) (Result(place) - 1)
#define SMOOTHING(place) (place == 1 ? 2 : 1)

Total weighted_across(Total cell, uint place) {
#if defined(GRADIENT_X)
  cell.value *= DIFFERENCE(place);
#elif defined(GRADIENT_Y)
  cell.value *= SMOOTHING(place);
#endif
  return cell;
}

Total weighted_down(Total row, uint place) {
#if defined(GRADIENT_X)
  row.value *= SMOOTHING(place);
#elif defined(GRADIENT_Y)
  row.value *= DIFFERENCE(place);
#endif
  return row;
}

#ifdef GIVES_MEAN
#define FIVE_RECIPROCALS(n) \
  Result(1) / n, Result(1) / (n + 1), Result(1) / (n + 2), Result(1) / (n + 3), Result(1) / (n + 4)
const Result reciprocals[] = {FIVE_RECIPROCALS(1), FIVE_RECIPROCALS(6), FIVE_RECIPROCALS(11), FIVE_RECIPROCALS(16),
                              FIVE_RECIPROCALS(21)};

// A division would cost more than all the rest. One step of Newton's method makes up for the reciprocal's rounding.
Result result_of(Total total) {
  Result reciprocal = reciprocals[max(total.count, 1) - 1];
  precise Result rough = value_of(total) * reciprocal;
  precise Result mean = fma(fma(-rough, Result(total.count), total.value), reciprocal, rough);
  return is_nan(mean) ? rough : mean;
}
#else
#define result_of value_of
#endif

// `y` and `x` are those of the window's top left cell.
Total window_total(uint first_cell, int y, int x) {
  Total total = NO_CELLS;
  for (uint i = 0; i <= 2 * down; i++) {
    Total row = NO_CELLS;
    for (uint j = 0; j <= 2 * across; j++) {
      uint state = GAP;
      Result value = Result(0);
      if (y + i < height && x + j < width) value = value_at(first_cell + ((y + i) * width + x + j) * inner, state);
      merge(row, weighted_across(total_of(value, state, 0), j));
    }
    merge(total, weighted_down(row, i));
  }
  return total;
}

#if ROWS > 1
// False, with nothing stored, if a cell may be missing.
bool store_unchecked(uint corner, uint first_result) {
  Total totals[ROWS];
  UNROLL(k, ROWS) totals[k] = NO_CELLS;
  UNROLL(i, ROWS + 2 * DOWN) {
    Total row = NO_CELLS;
    UNROLL(j, 2 * ACROSS + 1) {
      uint state;
      Result value = value_at(corner + (i * width + j) * inner, state);
      merge(row, weighted_across(Total(value, Result(0), 0, 1, state), j));
    }
    UNROLL(k, ROWS) {
      if (i >= k && i <= k + 2 * DOWN) merge(totals[k], weighted_down(row, i - k));
    }
  }
#ifdef SKIPS_MISSING
  bool is_complete = true;
  UNROLL(k, ROWS) is_complete = is_complete && totals[k].state != GAP && !is_nan(totals[k].value);
  if (!is_complete) return false;
#endif
  UNROLL(k, ROWS) store(first_result + k * result_width * inner, result_of(totals[k]), totals[k].state);
  return true;
}
#endif

void main() {
  uint thread = gl_GlobalInvocationID.x;
  if (thread >= threads) return;
  uint row_length = result_width * inner, strips = (result_height + ROWS - 1) / ROWS;
  uint along = thread % row_length, strip = thread / row_length;
  uint plane = strip / strips, first_row = strip % strips * ROWS;
  uint first_cell = plane * height * width * inner + along % inner;
  uint first_result = (plane * result_height + first_row) * row_length + along;
  int y = top + int(first_row) - int(down), x = left + int(along / inner) - int(across);
  uint rows = min(ROWS, result_height - first_row);

#if ROWS > 1
  bool is_inside = rows == ROWS && y >= 0 && y + ROWS + 2 * down <= height && x >= 0 && x + 2 * across < width;
  if (is_inside && store_unchecked(first_cell + (y * width + x) * inner, first_result)) return;
#endif
  for (uint k = 0; k < rows; k++) {
    Total total = window_total(first_cell, y + int(k), x);
    store(first_result + k * row_length, result_of(total), state_of(total));
  }
}
