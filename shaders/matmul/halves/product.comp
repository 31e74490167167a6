#version 460
// C = A B on tensor cores, from operands that pack.comp has packed.
//
// Fragments come straight from global memory, so there is no barrier to wait at. An iteration takes DEPTH steps along
// K, and the compiler starts all their loads at once.
#include "packed.glsl"

#define MORE_PUSH_CONSTANTS uint steps, a_tiles, b_tiles;
#include "../operands.glsl"
#include "../fragment_tile.glsl"

layout(binding = 0) readonly buffer PackedA { uvec4 packed_a[]; };
layout(binding = 1) readonly buffer PackedB { uvec4 packed_b[]; };

const uint A_STEP = FRAGMENTS_DOWN * A_OCTETS * LANES, B_STEP = FRAGMENTS_ACROSS * B_OCTETS * LANES;

void multiply_step(uint at_a, uint at_b) {
  uvec4 a_octets[DOWN * A_OCTETS], b_octets[ACROSS * B_OCTETS];
  UNROLL(i, DOWN * A_OCTETS) a_octets[i] = packed_a[at_a + i * LANES];
  UNROLL(j, ACROSS * B_OCTETS) b_octets[j] = packed_b[at_b + j * LANES];
  FragmentB from_b[ACROSS];
  UNROLL(j, ACROSS) UNPACK(B, from_b[j], b_octets, j * B_OCTETS)
  UNROLL(i, DOWN) {
    FragmentA from_a;
    UNPACK(A, from_a, a_octets, i * A_OCTETS)
    UNROLL(j, ACROSS) sums[i * ACROSS + j] = coopMatMulAdd(from_a, from_b[j], sums[i * ACROSS + j]);
  }
}

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uvec2 tile = gl_WorkGroupID.z * uvec2(a_tiles, b_tiles) + corner / uvec2(ROWS, COLUMNS);
  uint at_a = tile.x * steps * A_STEP + own_fragment().x * A_OCTETS * LANES + gl_SubgroupInvocationID;
  uint at_b = tile.y * steps * B_STEP + own_fragment().y * B_OCTETS * LANES + gl_SubgroupInvocationID;

  UNROLL(i, DOWN * ACROSS) sums[i] = FragmentC(0);
  uint own_steps = has_work(corner) ? steps : 0;
  [[dont_unroll]] for (uint step = 0; step < own_steps; step += DEPTH) {
    UNROLL(ahead, DEPTH) multiply_step(at_a + ahead * A_STEP, at_b + ahead * B_STEP);
    at_a += DEPTH * A_STEP;
    at_b += DEPTH * B_STEP;
  }
  store_tile(corner);
}
