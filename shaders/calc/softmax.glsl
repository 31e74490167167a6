// The softmax of each row. LANES invocations share a row and keep it, SHARE cells each, so it is read only once.

#include "calc/store.glsl"

layout(local_size_x = INVOCATIONS) in;
layout(push_constant) uniform Sizes { uint rows, length; };

#ifdef UNROLLED
#define LOOP UNROLL
#else
#define LOOP(i, count) for (uint i = 0; i < (count); i++)
#endif

#ifdef SHARES_EVENLY
#define IS_IN_ROW(position) true
#else
#define IS_IN_ROW(position) (position < length)
#endif

const uint LEADERS = min(LANES, 16);

// Scratch for reduce_row(): [0] for the maxima, and [1] for the sums.
shared Result parts[2][INVOCATIONS];
shared uint row_states[INVOCATIONS / LANES];

// For x <= 0. The built-in exp is good enough for a float: its error is about that of the subtraction before it.
float power_of_e(float x) { return x < -87 ? 0 : is_nan(x) ? x : exp(x); }
double power_of_e(double x) { return safe_exp(x); }

// The maximum, or the sum, of one value from each lane of the row. The first LEADERS lanes combine the others' first,
// so that it takes only two barriers.
Result reduce_row(Result value, const bool sums) {
  uint own = gl_LocalInvocationIndex, lane = own % LANES, side = uint(sums);
  parts[side][own] = value;
  barrier();
  precise Result all = value;
  if (lane < LEADERS) {
    LOOP(i, LANES / LEADERS - 1) {
      Result other = parts[side][own + (i + 1) * LEADERS];
      all = sums ? all + other : max(all, other);
    }
    parts[side][own] = all;
  }
  barrier();
  all = parts[side][own - lane];
  LOOP(i, LEADERS - 1) all = sums ? all + parts[side][own - lane + i + 1] : max(all, parts[side][own - lane + i + 1]);
  return all;
}

void main() {
  uint lane = gl_LocalInvocationIndex % LANES, slot = gl_LocalInvocationIndex / LANES;
  uint row = gl_WorkGroupID.x * (INVOCATIONS / LANES) + slot;
  uint first_cell = min(row, rows - 1) * length;
  if (lane == 0) row_states[slot] = DATA;

  // Past the row's end, a lane takes its last cell again.
  Result values[SHARE];
  uint worst = DATA;
  LOOP(i, SHARE) {
    uint state;
    values[i] = value_at(first_cell + (IS_IN_ROW(lane + i * LANES) ? lane + i * LANES : length - 1), state);
    worst = max(worst, state);
  }
  Result peak = values[0];
  LOOP(i, SHARE) peak = max(peak, values[i]);
  peak = reduce_row(peak, false);
  if (worst != DATA) atomicMax(row_states[slot], worst);

  precise Result sum = 0;
  LOOP(i, SHARE) {
    values[i] = IS_IN_ROW(lane + i * LANES) ? power_of_e(values[i] - peak) : 0;
    sum += values[i];
  }
  Result scale = safe_divide(Result(1), reduce_row(sum, true));
#ifdef STORES_STATES
  worst = row_states[slot];
#endif
  LOOP(i, SHARE) {
    if (row < rows && IS_IN_ROW(lane + i * LANES)) store(first_cell + lane + i * LANES, values[i] * scale, worst);
  }
}
