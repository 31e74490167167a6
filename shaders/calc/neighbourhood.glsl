// Combines a window around each cell. The cells are outer x height x width x inner. An invocation makes ROWS results,
// one below another, which share the totals of the rows that their windows have in common.

#include "calc/store.glsl"
#include "calc/total.glsl"

layout(local_size_x = 128) in;
layout(push_constant) uniform Sizes {
  uint threads, inner, height, width;
  uint result_height, result_width;
  uint down, across;  // The window's radii.
  int top, left;      // The centre of the first window.
};

#ifdef UNROLLED
#define LOOP UNROLL
#else
#define LOOP(i, count) for (uint i = 0; i < (count); i++)
#define DOWN down
#define ACROSS across
#endif

// Horn's weights, for the three places in a row or a column of the window.
#define DIFFERENCE(place) (Result(place) - 1)
#define SMOOTHING(place) (place == 1 ? 2 : 1)

// Past an edge it loads the cell at the edge, and ignores it, so that no load waits for a branch.
Total row_total(uint first_cell, int y, int x) {
  uint row = first_cell + uint(clamp(y, 0, int(height) - 1)) * width * inner;
  Total total = NO_CELLS;
  LOOP(i, 2 * ACROSS + 1) {
    int column = x + int(i) - int(ACROSS);
    uint state;
    Result value = value_at(row + uint(clamp(column, 0, int(width) - 1)) * inner, state);
#if defined(GRADIENT_X)
    value *= DIFFERENCE(i);
#elif defined(GRADIENT_Y)
    value *= SMOOTHING(i);
#endif
    merge(total, total_of(value, uint(y) < height && uint(column) < width ? state : GAP, 0));
  }
  return total;
}

void main() {
  uint thread = gl_GlobalInvocationID.x;
  if (thread >= threads) return;
  uint row_length = result_width * inner, strips = (result_height + ROWS - 1) / ROWS;
  uint along = thread % row_length, strip = thread / row_length;
  uint plane = strip / strips, first_row = strip % strips * ROWS;
  uint first_cell = plane * height * width * inner + along % inner;

  Total totals[ROWS];
  UNROLL(j, ROWS) totals[j] = NO_CELLS;
  LOOP(i, ROWS + 2 * DOWN) {
    Total row = row_total(first_cell, top + int(first_row + i) - int(DOWN), left + int(along / inner));
    UNROLL(j, ROWS) {
      if (i < j || i > j + 2 * DOWN) continue;
      Total weighted = row;
#if defined(GRADIENT_X)
      weighted.value *= SMOOTHING(i - j);
#elif defined(GRADIENT_Y)
      weighted.value *= DIFFERENCE(i - j);
#endif
      merge(totals[j], weighted);
    }
  }

  UNROLL(j, ROWS) {
    Result value = value_of(totals[j]);
#ifdef GIVES_MEAN
    value = safe_divide(value, Result(totals[j].count));
#endif
    if (first_row + j < result_height)
      store((plane * result_height + first_row + j) * row_length + along, value, state_of(totals[j]));
  }
}
