// A percentile of at most CAPACITY values, in one invocation. The cells are outer x length x inner.
// It finds the key of the wanted rank a bit at a time, by counting, which needs neither a sort nor a branch.

#include "calc/keys.glsl"
#include "calc/store.glsl"

layout(local_size_x = 128) in;
layout(push_constant) uniform Sizes { uint result_count, length, inner, results_per_percent; };
// For each percent, and each count of values from 1: the weight of the upper value, and in w the rank of the lower.
layout(binding = 1) readonly buffer Settings { uvec4 ranks[]; };

#ifdef RESULT_IS_double
#define Key uvec2
#define weight_from double_from
const int KEY_BITS = 64;
#else
#define Key uint
#define weight_from float_from
const int KEY_BITS = 32;
#endif

#ifdef UNROLLED
#define EACH_KEY(i) UNROLL(i, CAPACITY)
#else
#define EACH_KEY(i) for (uint i = 0; i < length; i++)
#endif

const Key NO_KEY = Key(~0u);  // It sorts last.

Result between(Result low, Result high, Result weight) {
  if (weight == 0 || low == high) return low;
#ifdef IS_MEDIAN
  precise Result value = low / 2 + high / 2;
#else
  precise Result value = weight < 0.5 ? low + (high - low) * weight : high - (high - low) * (1 - weight);
#endif
  return value;
}

void main() {
  uint result = gl_GlobalInvocationID.x;
  if (result >= result_count) return;
  uint first_cell = result / inner * length * inner + result % inner;

  Key keys[CAPACITY];
  uint count = 0, worst = DATA;
  EACH_KEY(i) {
    uint state;
    Result value = value_at(first_cell + min(i, length - 1) * inner, state);
    bool counts = i < length && state != GAP && !is_nan(value);
    keys[i] = counts ? key_of(value) : NO_KEY;
    count += uint(counts);
#ifdef SKIPS_MISSING
    if (state == GAP) state = DATA;
#endif
    worst = max(worst, state);
  }
#ifdef SKIPS_MISSING
  if (count == 0) {
    store(result, not_a_number(Result(0)), STATE_OF_NOTHING);
#else
  if (count < length) {
    store(result, not_a_number(Result(0)), worst);
#endif
    return;
  }

  uvec4 rank = ranks[result / results_per_percent * length + count - 1];
  Key low = Key(0);
  for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
    Key candidate = with_bit(low, bit);
    uint below = 0;
    EACH_KEY(i) below += uint(is_below(keys[i], candidate));
    if (below <= rank.w) low = candidate;
  }
  Key high = NO_KEY;
  uint up_to_low = 0;
  EACH_KEY(i) {
    bool is_above = is_below(low, keys[i]);
    up_to_low += uint(!is_above);
    if (is_above && is_below(keys[i], high)) high = keys[i];
  }
  if (up_to_low > rank.w + 1) high = low;
  store(result, between(value_of_key(low), value_of_key(high), weight_from(rank)), worst);
}
