#version 460
// Scales one operand, splits each value into two halves, counts the small ones, and packs the halves as two parts.
//
// A workgroup converts ROWS x COLUMNS values into shared memory, eight at a time, and its subgroups then pack them.
#include "../halves/packed.glsl"
#include "matrix.glsl"
#include "range.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 1) const bool ALIGNED = true;
layout(constant_id = 3) const bool GUESSED = false;  // whether the peaks come from sample.comp

layout(push_constant) uniform Operand {
  uvec2 size;
  uint first_line;
  uint steps;
};
MATRIX_INPUT(source, 1, ALIGNED)

const uint ROWS = 32, COLUMNS = 64;
#include "../halves/pack_block.glsl"

shared float scales[COLUMNS];
// Counts for each line: a word for a row of A, and a byte for a column of B.
shared uint costs[COLUMNS], lossy_counts[COLUMNS];

// Rounds to f16's 11 bits in integer arithmetic, which no compiler will simplify away or truncate.
float round_to_half(float value) { return uintBitsToFloat((floatBitsToUint(value) + 0x1000u) & ~0x1fffu); }

// Splits the four values from `own` within the block, and returns their high and their low halves.
uvec4 split(vec4 values, uvec2 corner, uvec2 own) {
  vec4 high, low;
  uint cost = 0, lossy = 0;
  bool fits = true;
  UNROLL(i, 4) {
    float scale = scales[IS_B ? own.y + i : own.x], scaled = values[i] * scale;
    bool is_zero = magnitude_bits(values[i]) == 0;
    uint one = corner.x + own.x < size.x && corner.y + own.y + i < size.y ? 1 << (IS_B ? 8 * i : 0) : 0;
    cost += abs(scaled) < LARGE ? one : 0;
    lossy += abs(scaled) < LOSSLESS && !is_zero ? one : 0;
    fits = fits && magnitude_bits(scaled) < floatBitsToUint(TOO_LARGE) && (is_zero || scale != 0);
    high[i] = round_to_half(scaled);
    low[i] = round_to_half(scaled - high[i]);
  }
  uint counter = IS_B ? own.y / 4 : own.x;
  if (cost != 0) atomicAdd(costs[counter], cost);
  if (lossy != 0) atomicAdd(lossy_counts[counter], lossy);
  if (GUESSED && !fits) atomicOr(outgrown, 1);
  return uvec4(packHalf2x16(high.xy), packHalf2x16(high.zw), packHalf2x16(low.xy), packHalf2x16(low.zw));
}

void main() {
  uvec2 corner = gl_WorkGroupID.yx * uvec2(ROWS, COLUMNS);
  vec4 quads[2 * PASSES];
  UNROLL(i, 2 * PASSES) {
    uvec2 at = corner + own_octet(i / 2);
    quads[i] = source(at.x, at.y + i % 2 * 4, size);
  }
  uint thread = gl_LocalInvocationID.x, line = first_line + (IS_B ? corner.y : corner.x) + thread;
  bool owns_line = thread < (IS_B ? COLUMNS : ROWS) && line - first_line < (IS_B ? size.y : size.x);
  if (thread < COLUMNS) {
    scales[thread] = owns_line && lines[line].peak != 0 ? power_of_two(scale_exponent(line)) : 0;
    costs[thread] = lossy_counts[thread] = 0;
  }
  barrier();
  UNROLL(pass, PASSES) {
    uvec2 own = own_octet(pass);
    uvec4 left = split(quads[2 * pass], corner, own), right = split(quads[2 * pass + 1], corner, own + uvec2(0, 4));
    halves[(HIGH * ROWS + own.x) * STRIDE + own.y / 8] = uvec4(left.xy, right.xy);
    halves[(LOW * ROWS + own.x) * STRIDE + own.y / 8] = uvec4(left.zw, right.zw);
  }
  barrier();
  pack_block(corner, 0, steps);

  if (!owns_line) return;
  uint counter = IS_B ? thread / 4 : thread, shift = IS_B ? thread % 4 * 8 : 0;
  uint cost = costs[counter] >> shift & 0xff, lossy = lossy_counts[counter] >> shift & 0xff;
  if (cost != 0) atomicAdd(lines[line].cost, cost + lossy);
  if (lossy != 0) atomicAdd(lines[line].lossy, lossy);
}
