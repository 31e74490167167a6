// The element-wise kernel. It evaluates the expression four cells (a quad) at a time. A macro chooses what follows:
// - STORES writes the values. This is the only mode that takes integers.
// - PAINTS maps them through a colour map.
// - COUNTS makes a histogram of them.
// - SUMMARISES gives each workgroup's count, extremes, sum and sum of squares.
//
// Each mode defines consume(), finish_quad() and finish(), which main() calls.

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;

// Sums and bins are in double wherever the device has it.
#ifdef WIDE_DOUBLE
#define wide double
#else
#define wide float
#endif

layout(push_constant) uniform Chunk { uint cells; };

#if defined(STORES)
const uint QUADS = 1;
layout(binding = 2) writeonly buffer Results { uvec4 results[]; };
#ifdef STORES_STATES
layout(binding = 3) writeonly buffer States { uint states[]; };  // A byte for each cell.
#endif
uvec4 low_words, high_words, four_states;

void consume(uint cell, Result value, uint state) {
  low_words[cell % 4] = words_of(value).x;
  high_words[cell % 4] = words_of(value).y;
  four_states[cell % 4] = stored_state(value, state) << cell % 4 * 8;
}

void finish_quad(uint quad) {
#ifdef STORES_TWO_WORDS
  results[2 * quad] = uvec4(low_words.xy, high_words.xy).xzyw;
  results[2 * quad + 1] = uvec4(low_words.zw, high_words.zw).xzyw;
#else
  results[quad] = low_words;
#endif
#ifdef STORES_STATES
  states[quad] = four_states.x | four_states.y | four_states.z | four_states.w;
#endif
}

void finish() {}

#elif defined(PAINTS)
const uint QUADS = 1;
layout(binding = 1) readonly buffer Settings {
  uint colours[256];
  wide low, high;
};
layout(binding = 2) writeonly buffer Results { uvec4 results[]; };
uvec4 four;

void consume(uint cell, Result value, uint state) {
  wide level = low == high ? 0 : (value - low) / (high - low) * 256;
  four[cell % 4] = state == DATA && !is_nan(value) ? colours[uint(clamp(level, 0, 255))] : 0;
}

void finish_quad(uint quad) { results[quad] = four; }
void finish() {}

#elif defined(COUNTS)
const uint QUADS = 1;
layout(binding = 1) readonly buffer Settings { wide edges[]; };
layout(binding = 2) buffer Results { uint counts[]; };  // Zeros at first.

// A bin holds its lower edge, and the last its upper one too.
void consume(uint cell, Result value, uint state) {
  uint bins = edges.length() - 1;
  if (cell >= cells || state != DATA || !is_finite(value) || value < edges[0] || value > edges[bins]) return;
  uint bin = uint(clamp((value - edges[0]) / (edges[bins] - edges[0]) * bins, 0, bins - 1));
  if (value < edges[bin]) bin--;
  if (bin + 1 < bins && value >= edges[bin + 1]) bin++;
  atomicAdd(counts[bin], 1);
}

void finish_quad(uint quad) {}
void finish() {}

#else
const uint QUADS = 8;

// The same as Partial in src/calc/summary.cpp.
struct Partial {
  wide count, low, high;
  wide sum, dropped;  // `dropped` is the rounding error of `sum`, for compensated summation.
  wide squares;       // Of the distances from the mean.
};

// A power of two that keeps the squares of the values within range.
layout(binding = 1) readonly buffer Settings { wide scale; };
layout(binding = 2) writeonly buffer Results { Partial results[]; };
shared Partial partials[GROUP_SIZE];

// Until finish(), the squares are of distances from this invocation's first value.
Partial own = Partial(0, 0, 0, 0, 0, 0);
wide origin = 0, distances = 0;

// The sum is compensated by Knuth's two-sum. The caller corrects `squares` for the difference of the means.
void merge(Partial other) {
  own.low = own.count == 0 ? other.low : min(own.low, other.low);
  own.high = own.count == 0 ? other.high : max(own.high, other.high);
  own.count += other.count;
  precise wide sum = own.sum + other.sum, taken = sum - own.sum,
               lost = (own.sum - (sum - taken)) + (other.sum - taken);
  own.sum = sum;
  own.dropped += other.dropped + lost;
  own.squares += other.squares;
}

void consume(uint cell, Result unscaled, uint state) {
  if (cell >= cells || state != DATA || !is_finite(unscaled)) return;
  precise wide value = unscaled * scale;
  if (own.count == 0) origin = value;
  distances += value - origin;
  merge(Partial(1, value, value, value, 0, (value - origin) * (value - origin)));
}

void finish_quad(uint quad) {}

// A tree reduction over the workgroup, which joins variances by the rule of Chan, Golub and LeVeque.
void finish() {
  uint lane = gl_LocalInvocationIndex;
  if (own.count > 0) own.squares -= distances * distances / own.count;
  for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
    if (lane >= stride) partials[lane] = own;
    barrier();
    if (lane < stride && partials[lane + stride].count > 0) {
      Partial other = partials[lane + stride];
      wide gap = own.count == 0 ? 0 : (own.sum + own.dropped) / own.count - (other.sum + other.dropped) / other.count;
      if (own.low != own.high || other.low != other.high || own.low != other.low)
        other.squares += gap * gap * own.count * other.count / (own.count + other.count);
      merge(other);
    }
    barrier();
  }
  if (lane == 0) results[gl_WorkGroupID.x] = own;
}
#endif

void main() {
  for (uint i = 0; i < QUADS; i++) {
    uint quad = (gl_WorkGroupID.x * QUADS + i) * GROUP_SIZE + gl_LocalInvocationIndex;
    if (4 * quad >= cells) break;
    load_quad(quad);
    for (uint lane = 0; lane < 4; lane++) {
      uint state;
      Result value = evaluate(min(4 * quad + lane, cells - 1), lane, state);
      consume(4 * quad + lane, value, state);
    }
    finish_quad(quad);
  }
  finish();
}
