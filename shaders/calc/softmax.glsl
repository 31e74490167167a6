// The softmax of each row. LANES invocations share a row and keep it, SHARE cells each, so it is read only once.

#include "calc/store.glsl"

layout(local_size_x = INVOCATIONS) in;
layout(push_constant) uniform Sizes { uint rows, length; };

#ifdef UNROLLED
#define LOOP UNROLL
#else
#define LOOP(i, count) for (uint i = 0; i < (count); i++)
#endif

shared Result parts[INVOCATIONS];
shared uint row_states[INVOCATIONS / LANES];

// The hardware's own loses about as much as the subtraction before it does. Its exponent is at most 0.
float power_of_e(float x) { return is_nan(x) ? x : x < -87 ? 0 : exp(x); }
double power_of_e(double x) { return safe_exp(x); }

// The greatest, or the sum, of one value from each lane of the row.
Result over_row(Result value, bool sums) {
  uint own = gl_LocalInvocationIndex, lane = own % LANES;
  barrier();
  parts[own] = value;
  for (uint reach = LANES / 2; reach > 0; reach /= 2) {
    barrier();
    if (lane < reach) parts[own] = sums ? parts[own] + parts[own + reach] : max(parts[own], parts[own + reach]);
  }
  barrier();
  return parts[own - lane];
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
    values[i] = value_at(first_cell + min(lane + i * LANES, length - 1), state);
    worst = max(worst, state);
  }
  Result peak = values[0];
  LOOP(i, SHARE) peak = max(peak, values[i]);
  peak = over_row(peak, false);
  if (worst != DATA) atomicMax(row_states[slot], worst);

  precise Result sum = 0;
  LOOP(i, SHARE) {
    values[i] = lane + i * LANES < length ? power_of_e(values[i] - peak) : 0;
    sum += values[i];
  }
  Result scale = safe_divide(Result(1), over_row(sum, true));
#ifdef STORES_STATES
  worst = row_states[slot];
#endif
  LOOP(i, SHARE) {
    if (row < rows && lane + i * LANES < length) store(first_cell + lane + i * LANES, values[i] * scale, worst);
  }
}
