#version 460
// Rung 7: tensor cores, for f16, bf16 and i8. The plan is rung 6's, with subgroups for threads and fragments for entries.
//
// The next slab waits in registers rather than in a second half of shared memory. That leaves room for two workgroups
// on a compute unit, and each covers the other's barriers.
#include "fragments.glsl"
#include "chunks.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 128;
layout(constant_id = 1) const uint DOWN = 4;  // fragments that a subgroup owns
layout(constant_id = 2) const uint ACROSS = 4;
layout(constant_id = 3) const uint WORKERS_DOWN = 2;  // subgroups
layout(constant_id = 4) const uint WORKERS_ACROSS = 2;
layout(constant_id = 5) const uint DEPTH = 2;  // fragments along K in a slab

const uint ROWS = DOWN * WORKERS_DOWN * FRAGMENT_M, COLUMNS = ACROSS * WORKERS_ACROSS * FRAGMENT_N;
const uint SLAB = DEPTH * FRAGMENT_K;
const uint A_ROW = SLAB / PER_CHUNK, B_ROW = COLUMNS / PER_CHUNK;  // in chunks
const uint A_FETCHES = ROWS * A_ROW / THREADS, B_FETCHES = SLAB * B_ROW / THREADS;
// 16 spare bytes put rows in distinct banks, and keep the alignment that Vulkan asks of a fragment's stride.
const uint A_STRIDE = A_ROW + 4 / CHUNK_WORDS, B_STRIDE = B_ROW + 4 / CHUNK_WORDS;
const uint C_FRAGMENT = FRAGMENT_M * FRAGMENT_N;
const int ROW_MAJOR = gl_CooperativeMatrixLayoutRowMajor;

shared Chunk a_slab[ROWS * A_STRIDE], b_slab[SLAB * B_STRIDE];
shared Sum edges[WORKERS_DOWN * WORKERS_ACROSS * C_FRAGMENT];
Chunk a_fetched[A_FETCHES], b_fetched[B_FETCHES];
FragmentC sums[DOWN * ACROSS];

void fetch(uvec2 corner, uint start) {
  if (start >= depth) start = 0;  // never used, but cheaper than a branch
  UNROLL(pass, A_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    a_fetched[pass] = a_chunk(corner.x + i / A_ROW, start + i % A_ROW * PER_CHUNK);
  }
  UNROLL(pass, B_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    b_fetched[pass] = b_chunk(start + i / B_ROW, corner.y + i % B_ROW * PER_CHUNK);
  }
}

void share() {
  barrier();
  UNROLL(pass, A_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    a_slab[i / A_ROW * A_STRIDE + i % A_ROW] = a_fetched[pass];
  }
  UNROLL(pass, B_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    b_slab[i / B_ROW * B_STRIDE + i % B_ROW] = b_fetched[pass];
  }
  barrier();
}

void multiply_slab(uvec2 own) {
  UNROLL(step, DEPTH) {
    uint d = step * FRAGMENT_K;
    FragmentB from_b[ACROSS];
    UNROLL(j, ACROSS) {
      coopMatLoad(from_b[j], b_slab, d * B_STRIDE + own.y / PER_CHUNK + j * FRAGMENT_N / PER_CHUNK, B_STRIDE, ROW_MAJOR);
    }
    UNROLL(i, DOWN) {
      FragmentA from_a;
      coopMatLoad(from_a, a_slab, (own.x + i * FRAGMENT_M) * A_STRIDE + d / PER_CHUNK, A_STRIDE, ROW_MAJOR);
      UNROLL(j, ACROSS) sums[i * ACROSS + j] = coopMatMulAdd(from_a, from_b[j], sums[i * ACROSS + j]);
    }
  }
}

// A tile that hangs over the edge goes through shared memory, because only there is it known which element is which.
// The whole workgroup goes the same way: lavapipe takes a subgroup's barrier for the workgroup's.
void store_fragment(FragmentC sum, uvec2 corner, uvec2 at) {
  if (N_ALIGNED && corner.x + ROWS <= m && corner.y + COLUMNS <= n) {
    coopMatStore(sum, c, c_first + at.x * n + at.y, n, ROW_MAJOR);
  } else {
    uint first = gl_SubgroupID * C_FRAGMENT;
    coopMatStore(sum, edges, first, FRAGMENT_N, ROW_MAJOR);
    subgroupBarrier();
    for (uint i = gl_SubgroupInvocationID; i < C_FRAGMENT; i += LANES) {
      store(at.x + i / FRAGMENT_N, at.y + i % FRAGMENT_N, edges[first + i]);
    }
    subgroupBarrier();
  }
}

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uvec2 own = uvec2(gl_SubgroupID % WORKERS_DOWN * DOWN * FRAGMENT_M, gl_SubgroupID / WORKERS_DOWN * ACROSS * FRAGMENT_N);

  UNROLL(i, DOWN * ACROSS) sums[i] = FragmentC(0);
  fetch(corner, 0);
  [[dont_unroll]] for (uint start = 0; start < depth; start += SLAB) {
    share();
    fetch(corner, start + SLAB);
    multiply_slab(own);
  }
  UNROLL(i, DOWN) UNROLL(j, ACROSS) {
    store_fragment(sums[i * ACROSS + j], corner, corner + own + uvec2(i * FRAGMENT_M, j * FRAGMENT_N));
  }
}
