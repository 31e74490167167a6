// Combines each block of cells along one axis. The cells are outer x length x inner, and the results are
// outer x blocks x inner. LANES invocations share a block, and each loads BATCH cells at a time.

#define COMPENSATES
#include "calc/store.glsl"
#include "calc/total.glsl"

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Sizes { uint result_count, length, inner, block, blocks; };

#if LANES > 1
shared Total totals[GROUP_SIZE];
#endif

Total total_at(uint first_cell, uint position) {
  uint state;
  Result value = value_at(first_cell + position * inner, state);
  return total_of(value, state, position);
}

void main() {
  uint lane = gl_LocalInvocationIndex % LANES;
  uint result = gl_WorkGroupID.x * (GROUP_SIZE / LANES) + gl_LocalInvocationIndex / LANES;
  uint start = result / inner % blocks * block;
  uint first_cell = (result / inner / blocks * length + start) * inner + result % inner;
  uint count = result < result_count ? min(block, length - start) : 0;

  Total total = NO_CELLS;
  uint position = lane;
#if BATCH > 1
  for (; position + (BATCH - 1) * LANES < count; position += BATCH * LANES) {
    Total loaded[BATCH];
    UNROLL(i, BATCH) loaded[i] = total_at(first_cell, position + i * LANES);
    UNROLL(i, BATCH) merge(total, loaded[i]);
  }
#endif
  for (; position < count; position += LANES) merge(total, total_at(first_cell, position));

#if LANES > 1
  for (uint stride = LANES / 2; stride > 0; stride /= 2) {
    if (lane >= stride && lane < 2 * stride) totals[gl_LocalInvocationIndex] = total;
    barrier();
    if (lane < stride) merge(total, totals[gl_LocalInvocationIndex + stride]);
  }
#endif
  if (lane != 0 || result >= result_count) return;
#ifdef GIVES_INDEX
  store_words(result, uvec2(total.index, 0), total.count == 0 ? GAP : total.state);
#else
  store(result, value_of(total), state_of(total));
#endif
}
