#version 460
// C = A B in ordinary f32, for any device and shape.
//
// A workgroup owns one tile of C, and each thread keeps 8x8 of it in registers. K is walked in slabs: while one slab of A
// and B is multiplied out of shared memory, the next is on its way from global memory.
#include "matrix.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 256;
layout(constant_id = 1) const uint SIDE = 16;  // threads along each side of the tile: 8 or 16
layout(constant_id = 2) const bool K_ALIGNED = true;
layout(constant_id = 3) const bool N_ALIGNED = true;

const uint TILE = 8 * SIDE;
const uint SLAB = 8;
const uint SLAB_QUADS = TILE * SLAB / 4;
const uint FETCHES = SLAB_QUADS / THREADS;

layout(push_constant) uniform Product {
  uint m, n, k;
  uint accumulate;
};
MATRIX_INPUT(a, 0, K_ALIGNED)
MATRIX_INPUT(b, 1, N_ALIGNED)
layout(binding = 2) buffer c_scalars { float c_scalar[]; };
layout(binding = 2) buffer c_quads { vec4 c_quad[]; };

shared vec4 a_slabs[2 * SLAB_QUADS];  // [which][row][depth / 4]
shared vec4 b_slabs[2 * SLAB_QUADS];  // [which][depth][column / 4]

uvec2 corner;
vec4 a_fetched[FETCHES], b_fetched[FETCHES];

void fetch(uint depth) {
  UNROLL(i, FETCHES) {
    uint quad = gl_LocalInvocationID.x + i * THREADS;
    a_fetched[i] = a(corner.x + quad / (SLAB / 4), depth + quad % (SLAB / 4) * 4, uvec2(m, k));
    b_fetched[i] = b(depth + quad / (TILE / 4), corner.y + quad % (TILE / 4) * 4, uvec2(k, n));
  }
}

void share(uint slab) {
  UNROLL(i, FETCHES) {
    a_slabs[slab + gl_LocalInvocationID.x + i * THREADS] = a_fetched[i];
    b_slabs[slab + gl_LocalInvocationID.x + i * THREADS] = b_fetched[i];
  }
  barrier();
}

void store(uint row, uint column, vec4 sum) {
  if (row >= m) return;
  uint at = row * n + column;
  if (N_ALIGNED) {
    if (column < n) c_quad[at / 4] = accumulate != 0 ? c_quad[at / 4] + sum : sum;
  } else {
    UNROLL(i, 4) if (column + i < n) c_scalar[at + i] = accumulate != 0 ? c_scalar[at + i] + sum[i] : sum[i];
  }
}

void main() {
  corner = gl_WorkGroupID.yx * TILE;
  // Each 32 threads form a patch of 4x8, so that what they read from shared memory at once lies in distinct banks.
  uint patch_index = gl_LocalInvocationID.x / 32, lane = gl_LocalInvocationID.x % 32;
  uint down = patch_index / (SIDE / 8) * 4 + lane / 8;
  uint across = patch_index % (SIDE / 8) * 8 + lane % 8;

  vec4 sums[8][2];
  UNROLL(i, 8) UNROLL(j, 2) sums[i][j] = vec4(0);

  fetch(0);
  share(0);
  uint slab = 0;
  [[dont_unroll]] for (uint depth = 0; depth < k; depth += SLAB) {
    fetch(depth + SLAB);
    UNROLL(quad, SLAB / 4) {
      vec4 rows[8];
      UNROLL(i, 8) rows[i] = a_slabs[slab + (down + i * SIDE) * (SLAB / 4) + quad];
      UNROLL(d, 4) UNROLL(j, 2) {
        vec4 columns = b_slabs[slab + (quad * 4 + d) * (TILE / 4) + across + j * SIDE];
        UNROLL(i, 8) sums[i][j] = fma(vec4(rows[i][d]), columns, sums[i][j]);
      }
    }
    slab = SLAB_QUADS - slab;
    share(slab);
  }
  UNROLL(i, 8) UNROLL(j, 2) store(corner.x + down + i * SIDE, corner.y + (across + j * SIDE) * 4, sums[i][j]);
}
