#version 460
// Scales one operand, splits each value into two halves, counts the small ones, and stores it all in fragment order:
// [tile of lines][step along K][fragment in the tile][part][octet][lane]. Padding is zero.
//
// A workgroup converts ROWS x COLUMNS values into shared memory, eight at a time, and its subgroups pack them from there.
#include "packed.glsl"
#include "matrix.glsl"
#include "range.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool IS_B = false;
layout(constant_id = 1) const bool ALIGNED = true;
layout(constant_id = 2) const uint TILE_FRAGMENTS = 8;

layout(push_constant) uniform Operand {
  uvec2 size;
  uint first_line;
  uint steps;
};
MATRIX_INPUT(source, 1, ALIGNED)
layout(binding = 2) writeonly buffer Packed { uvec4 packed_octets[]; };

const uint ROWS = 32, COLUMNS = 64;
const uint STRIDE = COLUMNS / 8 + 1;  // the spare octet keeps a fragment's rows in distinct banks
const uint ONE_LOSSY = 1 << 16;       // tallies hold the cost below this bit, and the lossy count from it up
shared uvec4 halves[PARTS * ROWS * STRIDE];
shared float scales[COLUMNS];
shared uint tallies[COLUMNS];

// Rounds to f16's 11 bits in integer arithmetic, which no compiler will simplify away or truncate.
float round_to_half(float value) { return uintBitsToFloat((floatBitsToUint(value) + 0x1000u) & ~0x1fffu); }

// Returns the high and the low part of the value at `own` within the workgroup's block.
vec2 split(float value, uvec2 corner, uvec2 own) {
  uint line = IS_B ? own.y : own.x;
  float scaled = value * scales[line];
  if (abs(scaled) < LARGE && all(lessThan(corner + own, size))) {
    bool lossy = abs(scaled) < LOSSLESS && magnitude_bits(value) != 0;
    atomicAdd(tallies[line], lossy ? ONE_LOSSY + 2 : 1);
  }
  float high = round_to_half(scaled);
  return vec2(high, round_to_half(scaled - high));
}

void convert_block(uvec2 corner) {
  UNROLL(pass, ROWS * COLUMNS / 8 / gl_WorkGroupSize.x) {
    uint octet = gl_LocalInvocationID.x + pass * gl_WorkGroupSize.x;
    uvec2 own = uvec2(octet / (COLUMNS / 8), octet % (COLUMNS / 8) * 8), at = corner + own;
    vec4 quads[2] = {source(at.x, at.y, size), source(at.x, at.y + 4, size)};
    uvec4 high, low;
    UNROLL(i, 4) {
      vec2 even = split(quads[i / 2][i % 2 * 2], corner, own + uvec2(0, 2 * i));
      vec2 odd = split(quads[i / 2][i % 2 * 2 + 1], corner, own + uvec2(0, 2 * i + 1));
      high[i] = packHalf2x16(vec2(even.x, odd.x));
      low[i] = packHalf2x16(vec2(even.y, odd.y));
    }
    halves[(HIGH * ROWS + own.x) * STRIDE + own.y / 8] = high;
    halves[(LOW * ROWS + own.x) * STRIDE + own.y / 8] = low;
  }
}

#define PACK(Fragment, HALVES, OCTETS, from, slot)                                                    \
  Fragment fragment;                                                                                  \
  coopMatLoad(fragment, halves, from, STRIDE, gl_CooperativeMatrixLayoutRowMajor);                    \
  UNROLL(octet, OCTETS) {                                                                             \
    uvec4 words = uvec4(0);                                                                           \
    UNROLL(i, 4) {                                                                                    \
      uint element = octet * 8 + i * 2;                                                               \
      if (element < HALVES) words[i] = packFloat2x16(f16vec2(fragment[element], fragment[element + 1])); \
    }                                                                                                 \
    packed_octets[((slot) * OCTETS + octet) * LANES + gl_SubgroupInvocationID] = words;               \
  }

void pack_block(uvec2 corner) {
  uvec2 shape = uvec2(IS_B ? FRAGMENT_K : FRAGMENT_M, IS_B ? FRAGMENT_N : FRAGMENT_K);
  uvec2 count = uvec2(ROWS, COLUMNS) / shape;
  for (uint index = gl_SubgroupID; index < count.x * count.y; index += gl_WorkGroupSize.x / LANES) {
    uvec2 own = uvec2(index / count.y, index % count.y), at = corner / shape + own;
    uint line = IS_B ? at.y : at.x, step = IS_B ? at.x : at.y;
    uint slot = (line / TILE_FRAGMENTS * steps + step) * TILE_FRAGMENTS + line % TILE_FRAGMENTS;
    UNROLL(part, PARTS) {
      uint from = (part * ROWS + own.x * shape.x) * STRIDE + own.y * shape.y / 8;
      if (IS_B) {
        PACK(FragmentB, B_HALVES, B_OCTETS, from, slot * PARTS + part)
      } else {
        PACK(FragmentA, A_HALVES, A_OCTETS, from, slot * PARTS + part)
      }
    }
  }
}

void main() {
  uvec2 corner = gl_WorkGroupID.yx * uvec2(ROWS, COLUMNS);
  uint thread = gl_LocalInvocationID.x, line = (IS_B ? corner.y : corner.x) + thread;
  bool minds_line = thread < (IS_B ? COLUMNS : ROWS) && line < (IS_B ? size.y : size.x);
  if (thread < COLUMNS) {
    scales[thread] = minds_line ? power_of_two(scale_exponent(first_line + line)) : 0;
    tallies[thread] = 0;
  }
  barrier();
  convert_block(corner);
  barrier();
  pack_block(corner);
  if (!minds_line || tallies[thread] == 0) return;
  atomicAdd(lines[first_line + line].cost, tallies[thread] % ONE_LOSSY);
  if (tallies[thread] >= ONE_LOSSY) atomicAdd(lines[first_line + line].lossy, tallies[thread] / ONE_LOSSY);
}
