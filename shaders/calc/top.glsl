// The `wanted` greatest values of each row, with their columns. A workgroup takes a row. Each invocation offers the best
// of its own cells, and the one whose offer is taken looks for its next.

#define FINDS_MAX
#define SKIPS_MISSING
#include "calc/total.glsl"

const uint GROUP_SIZE = 128;
const uint NO_COLUMN = ~0u;

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Sizes { uint length, wanted; };
// The value's two words, and then its column.
layout(binding = 2) writeonly buffer Results { uvec4 results[]; };

shared Total offers[GROUP_SIZE];

// Among the cells at `first`, `first + step` and so on, that come after `taken` in rank.
Total best_after(Total taken, uint first, uint step) {
  Total best = NO_CELLS;
  for (uint column = first; column < length; column += step) {
    uint state;
    Result value = value_at(gl_WorkGroupID.x * length + column, state);
    Total cell = total_of(value, state, column);
    if (cell.count > 0 && (taken.count == 0 || beats(taken, cell)) && beats(cell, best)) best = cell;
  }
  return best;
}

// All invocations must call it, and all get the result.
Total best_in_group(Total offer) {
  uint own = gl_LocalInvocationIndex;
  barrier();
  offers[own] = offer;
  for (uint reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
    barrier();
    if (own < reach && beats(offers[own + reach], offers[own])) offers[own] = offers[own + reach];
  }
  barrier();
  return offers[0];
}

void main() {
  uint own = gl_LocalInvocationIndex;
  Total offer = best_after(NO_CELLS, own, GROUP_SIZE);
  for (uint rank = 0; rank < wanted; rank++) {
    Total taken = best_in_group(offer);
    if (own == 0) results[gl_WorkGroupID.x * wanted + rank] = uvec4(words_of(taken.value), taken.count > 0 ? taken.index : NO_COLUMN, 0);
    // The whole workgroup shares the search among the winner's cells.
    uint winner = taken.index % GROUP_SIZE;
    Total next = best_in_group(best_after(taken, winner + own * GROUP_SIZE, GROUP_SIZE * GROUP_SIZE));
    if (own == winner && taken.count > 0) offer = next;
  }
}
