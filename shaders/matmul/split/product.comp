#version 460
// C = A B on tensor cores, from operands that pack.comp split into halves: low*high + high*low + high*high.
// If the ranges make that unsafe, it writes its verdict and leaves C alone.
//
// A workgroup owns a tile of C, and each subgroup DOWN x ACROSS fragments of that. Operands come straight from global
// memory, one step ahead of their use. Tensor cores truncate as they add, so they sum only DEPTH steps at a time, from
// zero, and ordinary additions keep the running total.
#include "../halves/packed.glsl"
#include "../grid.glsl"
#include "range.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 256;
layout(constant_id = 1) const uint DOWN = 4;
layout(constant_id = 2) const uint ACROSS = 2;
layout(constant_id = 3) const uint WORKERS_DOWN = 2;
layout(constant_id = 4) const uint WORKERS_ACROSS = 4;
layout(constant_id = 5) const uint DEPTH = 4;
layout(constant_id = 6) const bool N_ALIGNED = false;  // each row of C starts a vec4

const uint A_FRAGMENT = PARTS * A_OCTETS * LANES, A_STEP = WORKERS_DOWN * DOWN * A_FRAGMENT;
const uint B_FRAGMENT = PARTS * B_OCTETS * LANES, B_STEP = WORKERS_ACROSS * ACROSS * B_FRAGMENT;
const uint C_FRAGMENT = FRAGMENT_M * FRAGMENT_N;
const uint TILE_ROWS = WORKERS_DOWN * DOWN * FRAGMENT_M, TILE_COLUMNS = WORKERS_ACROSS * ACROSS * FRAGMENT_N;

layout(push_constant) uniform Product {
  uint m, n, k;
  uint steps;
  uint tiles_down, tiles_across;
};
layout(binding = 1) readonly buffer PackedA { uvec4 packed_a[]; };
layout(binding = 2) readonly buffer PackedB { uvec4 packed_b[]; };
layout(binding = 3) writeonly buffer C { float c[]; };
layout(binding = 3) writeonly buffer CQuads { vec4 c_quads[]; };

shared vec4 results[WORKERS_DOWN * WORKERS_ACROSS * C_FRAGMENT / 4];
shared float unscales[TILE_ROWS + TILE_COLUMNS];

const uint A_LOADS = PARTS * A_OCTETS, B_LOADS = PARTS * B_OCTETS;

// The step's operands, still packed. As fragments, they would take more registers from one iteration to the next.
uvec4 a_octets[DOWN * A_LOADS], b_octets[ACROSS * B_LOADS];

void fetch_a(uint at, uint i) {
  UNROLL(load, A_LOADS) a_octets[i * A_LOADS + load] = packed_a[at + (i * A_LOADS + load) * LANES];
}
void fetch_b(uint at) { UNROLL(load, ACROSS * B_LOADS) b_octets[load] = packed_b[at + load * LANES]; }

void fetch_unscales(uvec2 corner) {
  for (uint i = gl_LocalInvocationID.x; i < TILE_ROWS + TILE_COLUMNS; i += THREADS) {
    uint line = i < TILE_ROWS ? min(corner.x + i, m - 1) : m + min(corner.y + i - TILE_ROWS, n - 1);
    unscales[i] = power_of_two(-scale_exponent(line));
  }
}

// Goes through shared memory, because a fragment's layout in registers is opaque.
void store(FragmentC sum, uvec2 corner, uvec2 fragment) {
  uint first = gl_SubgroupID * C_FRAGMENT / 4;
  coopMatStore(sum, results, first, FRAGMENT_N / 4, gl_CooperativeMatrixLayoutRowMajor);
  subgroupBarrier();
  UNROLL(i, C_FRAGMENT / 4 / LANES) {
    uint quad = i * LANES + gl_SubgroupInvocationID;
    uvec2 own = fragment * uvec2(FRAGMENT_M, FRAGMENT_N) + uvec2(quad / (FRAGMENT_N / 4), quad % (FRAGMENT_N / 4) * 4);
    vec4 values = results[first + quad];
    UNROLL(j, 4) values[j] *= unscales[own.x] * unscales[TILE_ROWS + own.y + j];
    uvec2 at = corner + own;
    if (N_ALIGNED) {
      if (at.x < m && at.y < n) c_quads[(at.x * n + at.y) / 4] = values;
    } else {
      UNROLL(j, 4) if (at.x < m && at.y + j < n) c[at.x * n + at.y + j] = values[j];
    }
  }
  subgroupBarrier();
}

void main() {
  uint judgement = judge(k);
  if (judgement != SAFE) {
    if (gl_GlobalInvocationID.xy == uvec2(0)) verdict = judgement;
    return;
  }
  if (group_number() >= tiles_down * tiles_across) return;

  uvec2 tile = own_tile(uvec2(tiles_down, tiles_across)), corner = tile * uvec2(TILE_ROWS, TILE_COLUMNS);

  uvec2 first = uvec2(gl_SubgroupID % WORKERS_DOWN * DOWN, gl_SubgroupID / WORKERS_DOWN * ACROSS);
  // A subgroup outside C skips the work, but cannot leave: lavapipe takes a subgroup's barrier for the workgroup's.
  bool inside = corner.x + first.x * FRAGMENT_M < m && corner.y + first.y * FRAGMENT_N < n;
  uint at_a = tile.x * steps * A_STEP + first.x * A_FRAGMENT + gl_SubgroupInvocationID;
  uint at_b = tile.y * steps * B_STEP + first.y * B_FRAGMENT + gl_SubgroupInvocationID;

  FragmentC sums[DOWN * ACROSS];
  UNROLL(i, DOWN * ACROSS) sums[i] = FragmentC(0);
  UNROLL(i, DOWN) fetch_a(at_a, i);
  fetch_b(at_b);

  // The last look ahead reads one step past the end; the buffers have room for it.
  [[dont_unroll]] for (uint step = 0; step < (inside ? steps : 0); step += DEPTH) {
    FragmentC chains[DOWN * ACROSS];  // The partial sums of these DEPTH steps.
    UNROLL(link, DEPTH) {
      at_a += A_STEP;
      at_b += B_STEP;
      FragmentB b[ACROSS * PARTS];
      UNROLL(j, ACROSS * PARTS) UNPACK(B, b[j], b_octets, j * B_OCTETS)
      UNROLL(i, DOWN) {
        FragmentA a[PARTS];
        UNROLL(part, PARTS) UNPACK(A, a[part], a_octets, (i * PARTS + part) * A_OCTETS)
        UNROLL(j, ACROSS) {
          FragmentC chain = FragmentC(0);
          if (link > 0) chain = chains[i * ACROSS + j];
          chain = coopMatMulAdd(a[LOW], b[j * PARTS + HIGH], chain);
          chain = coopMatMulAdd(a[HIGH], b[j * PARTS + LOW], chain);
          chain = coopMatMulAdd(a[HIGH], b[j * PARTS + HIGH], chain);
          chains[i * ACROSS + j] = chain;
          if (link == DEPTH - 1) sums[i * ACROSS + j] += chain;
        }
        fetch_a(at_a, i);
      }
      fetch_b(at_b);
    }
  }

  fetch_unscales(corner);
  barrier();
  UNROLL(i, DOWN) UNROLL(j, ACROSS) store(sums[i * ACROSS + j], corner, first + uvec2(i, j));
}
