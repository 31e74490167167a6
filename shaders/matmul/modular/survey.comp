#version 460
// Finds each line's exponent, and what the host needs to choose the precision: see src/matmul/modular/precision.hpp.
//
// A workgroup reads its lines twice: for their extremes, and then for a histogram of magnitudes below each one's peak.
// It works on the values' bits, so nothing overflows, and the order of the threads changes nothing.
#include "common/unroll.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool IS_B = false;
layout(push_constant) uniform Product { uint m, n, k; };

const uint LINES = 8, THREADS_PER_LINE = gl_WorkGroupSize.x / LINES, BATCH = 8;
const uint BINS = 64, LEVELS = 96;  // four to an octave; the last bin holds all that is smaller
const int EXPONENT_BIAS = 2048;     // keeps exponents above the zero that a survey starts from

// Each field is a maximum over the lines that are not all zero.
struct Survey {
  uint greatest_exponent;
  uint negated_least_exponent;
  uint exact_bits;
  uint range_bits;
  uint one_norm;  // a float's bits
  uint below[LEVELS];
};

layout(binding = 0) readonly buffer Operand { uvec2 operand[]; };
layout(binding = 1) buffer Summary { Survey survey; };
layout(binding = 2) writeonly buffer Exponents { int exponents[]; };

// For each line, the exponents of its largest value, of its smallest that is not zero, and of its lowest set bit.
shared int peaks[LINES], troughs[LINES], lowest_bits[LINES];
shared uint counts[LINES][BINS + 1];  // the spare word spreads lines over the banks
shared uint shifts[LINES];

uint line_count = IS_B ? n : m;
uint own_line = IS_B ? gl_LocalInvocationID.x % LINES : gl_LocalInvocationID.x / THREADS_PER_LINE;
uint own_place = IS_B ? gl_LocalInvocationID.x / LINES : gl_LocalInvocationID.x % THREADS_PER_LINE;

// The low and high words of a value's magnitude. Zero outside the operand.
uvec2 magnitude(uint d) {
  uint line = gl_WorkGroupID.x * LINES + own_line;
  if (line >= line_count || d >= k) return uvec2(0);
  return operand[IS_B ? d * n + line : line * k + d] & uvec2(~0u, ~0u >> 1);
}

#define FOR_EACH_NONZERO(bits, statements)                                          \
  for (uint first = own_place; first < k; first += BATCH * THREADS_PER_LINE) {      \
    uvec2 batch[BATCH];                                                             \
    UNROLL(i, BATCH) batch[i] = magnitude(first + i * THREADS_PER_LINE);            \
    UNROLL(i, BATCH) {                                                              \
      uvec2 bits = batch[i];                                                        \
      if (bits != uvec2(0)) { statements }                                          \
    }                                                                               \
  }

// Every subnormal value gets the exponent of the largest one. Values of that size always round to zero.
int exponent_of(uvec2 bits) { return int(bits.y >> 20) - 1023; }
int lowest_bit_of(uvec2 bits) {
  return exponent_of(bits) - 52 + (bits.x != 0 ? findLSB(bits.x) : 32 + findLSB(bits.y | 1 << 20));
}

void find_extremes() {
  int peak = -EXPONENT_BIAS, trough = EXPONENT_BIAS, lowest_bit = EXPONENT_BIAS;
  FOR_EACH_NONZERO(bits,
    peak = max(peak, exponent_of(bits));
    trough = min(trough, exponent_of(bits));
    lowest_bit = min(lowest_bit, lowest_bit_of(bits));)
  atomicMax(peaks[own_line], peak);
  atomicMin(troughs[own_line], trough);
  atomicMin(lowest_bits[own_line], lowest_bit);
}

void count_magnitudes() {
  uint top = uint(peaks[own_line] + 1023) * 4 + 3;
  FOR_EACH_NONZERO(bits, atomicAdd(counts[own_line][min(top - (bits.y >> 18), BINS - 1)], 1);)
}

bool is_zero(uint line) { return peaks[line] == -EXPONENT_BIAS; }

// Leaves the line's counts cumulative.
void summarise(uint line) {
  const float ROUNDING_ALLOWANCE = 1.0001;
  float one_norm = 0, squares = 0;
  uint so_far = 0;
  for (uint bin = 0; bin < BINS; bin++) {
    float upper_edge = ldexp(float(8 - bin % 4), -3 - int(bin / 4));
    one_norm += float(counts[line][bin]) * upper_edge;
    squares += float(counts[line][bin]) * upper_edge * upper_edge;
    so_far += counts[line][bin];
    counts[line][bin] = so_far;
  }
  int shift;
  frexp(sqrt(squares) * ROUNDING_ALLOWANCE, shift);
  shifts[line] = shift;
  int exponent = peaks[line] + 1 + shift;
  exponents[(IS_B ? m : 0) + gl_WorkGroupID.x * LINES + line] = is_zero(line) ? 0 : exponent;
  if (is_zero(line)) return;
  atomicMax(survey.greatest_exponent, EXPONENT_BIAS + exponent);
  atomicMax(survey.negated_least_exponent, EXPONENT_BIAS - exponent);
  atomicMax(survey.exact_bits, exponent - lowest_bits[line]);
  atomicMax(survey.range_bits, exponent - troughs[line]);
  atomicMax(survey.one_norm, floatBitsToUint(ldexp(one_norm * ROUNDING_ALLOWANCE, -shift)));
}

// Levels are bins that start from a line's exponent, not from its peak.
void note_level(uint level) {
  uint below = 0;
  for (uint line = 0; line < LINES; line++) {
    if (is_zero(line)) continue;
    uint first = 4 * shifts[line];
    below = max(below, level < first ? k : k - counts[line][min(level - first, BINS - 2)]);
  }
  atomicMax(survey.below[level], below);
}

void main() {
  uint thread = gl_LocalInvocationID.x;
  for (uint bin = own_place; bin < BINS; bin += THREADS_PER_LINE) counts[own_line][bin] = 0;
  if (thread < LINES) {
    peaks[thread] = -EXPONENT_BIAS;
    troughs[thread] = lowest_bits[thread] = EXPONENT_BIAS;
  }
  barrier();
  find_extremes();
  barrier();
  count_magnitudes();
  barrier();
  if (thread < LINES && gl_WorkGroupID.x * LINES + thread < line_count) summarise(thread);
  barrier();
  if (thread < LEVELS) note_level(thread);
}
