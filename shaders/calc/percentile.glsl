// A percentile of at most CAPACITY values, in one invocation. The cells are outer x length x inner.
// It finds the key of the wanted rank a bit at a time, by counting, which needs neither a sort nor a branch.
// If there are too many keys to keep, it RELOADS them for each bit.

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
#elif defined(RELOADS)
// In eights, to stay under the limit on a loop's iterations.
#define EACH_KEY(i) \
  for (uint octet_at = 0; octet_at < length; octet_at += 8) [[unroll]] for (uint j = 0, i = octet_at; j < 8; j++, i++)
#else
#define EACH_KEY(i) for (uint i = 0; i < length; i++)
#endif

const Key NO_KEY = Key(~0u);  // It sorts last.

uint first_cell;

Key load_key(uint i, out uint state) {
  Result value = value_at(first_cell + min(i, length - 1) * inner, state);
  return i < length && state != GAP && !is_nan(value) ? key_of(value) : NO_KEY;
}

#ifdef RELOADS
uint ignored_state;
#define KEY(i) load_key(i, ignored_state)
#else
Key keys[CAPACITY];
#define KEY(i) keys[i]
#endif

// Linear interpolation between two neighbouring ranks.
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
  first_cell = result / inner * length * inner + result % inner;

  uint count = 0, worst = DATA;
  EACH_KEY(i) {
    uint state;
    Key key = load_key(i, state);
#ifndef RELOADS
    keys[i] = key;
#endif
    count += uint(key != NO_KEY);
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
    EACH_KEY(i) below += uint(is_below(KEY(i), candidate));
    if (below <= rank.w) low = candidate;
  }
  Key high = NO_KEY;
  uint up_to_low = 0;
  EACH_KEY(i) {
    Key key = KEY(i);
    bool is_above = is_below(low, key);
    up_to_low += uint(!is_above);
    if (is_above && is_below(key, high)) high = key;
  }
  if (up_to_low > rank.w + 1) high = low;
  store(result, between(value_of_key(low), value_of_key(high), weight_from(rank)), worst);
}
