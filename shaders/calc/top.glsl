// Top-k: the `wanted` greatest values of each row, with their columns. A workgroup takes a row. Each invocation's
// candidate is the best of its own cells. A round selects the best candidate, and replaces it with its owner's next.

#define FINDS_MAX
#define SKIPS_MISSING
#include "calc/total.glsl"

const uint GROUP_SIZE = 128;
const uint NO_COLUMN = ~0u;

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Sizes { uint length, wanted; };
// The value's two words, and then its column.
layout(binding = 2) writeonly buffer Results { uvec4 results[]; };

shared Total candidates[GROUP_SIZE];

// The best of the cells at `first`, `first + step` and so on that rank below `selected`.
Total best_after(Total selected, uint first, uint step) {
  Total best = NO_CELLS;
  for (uint column = first; column < length; column += step) {
    uint state;
    Result value = value_at(gl_WorkGroupID.x * length + column, state);
    Total cell = total_of(value, state, column);
    if (cell.count > 0 && (selected.count == 0 || beats(selected, cell)) && beats(cell, best)) best = cell;
  }
  return best;
}

// All invocations must call it, and all get the result.
Total best_in_group(Total candidate) {
  uint own = gl_LocalInvocationIndex;
  barrier();
  candidates[own] = candidate;
  for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
    barrier();
    if (own < stride && beats(candidates[own + stride], candidates[own])) candidates[own] = candidates[own + stride];
  }
  barrier();
  return candidates[0];
}

void main() {
  uint own = gl_LocalInvocationIndex;
  Total candidate = best_after(NO_CELLS, own, GROUP_SIZE);
  for (uint rank = 0; rank < wanted; rank++) {
    Total selected = best_in_group(candidate);
    if (own == 0)
      results[gl_WorkGroupID.x * wanted + rank] =
          uvec4(words_of(selected.value), selected.count > 0 ? selected.index : NO_COLUMN, 0);
    // The whole workgroup shares the search among the winner's cells.
    uint winner = selected.index % GROUP_SIZE;
    Total next = best_in_group(best_after(selected, winner + own * GROUP_SIZE, GROUP_SIZE * GROUP_SIZE));
    if (own == winner && selected.count > 0) candidate = next;
  }
}
