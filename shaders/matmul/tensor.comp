#version 460
// Rung 7: tensor cores, for f16, bf16 and i8. The plan is rung 6's, with subgroups for threads and fragments for entries.
//
// Tensor cores are so fast that every wait shows. So while one step's fragments are multiplied, the next step's are read
// from shared memory, and the slab after next is fetched from global memory.
#include "fragments.glsl"
#include "chunks.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 128;
layout(constant_id = 1) const uint DOWN = 4;  // fragments that a subgroup owns
layout(constant_id = 2) const uint ACROSS = 4;
layout(constant_id = 3) const uint WORKERS_DOWN = 2;  // subgroups
layout(constant_id = 4) const uint WORKERS_ACROSS = 2;
layout(constant_id = 5) const uint DEPTH = 2;  // fragments along K in a slab; even

#ifndef BUFFERS
#define BUFFERS 1
#endif
const uint ROWS = DOWN * WORKERS_DOWN * FRAGMENT_M, COLUMNS = ACROSS * WORKERS_ACROSS * FRAGMENT_N;
const uint SLAB = DEPTH * FRAGMENT_K;
const uint A_ROW = SLAB / PER_CHUNK, B_ROW = COLUMNS / PER_CHUNK;  // in chunks
const uint A_FETCHES = ROWS * A_ROW / THREADS, B_FETCHES = SLAB * B_ROW / THREADS;
const uint A_STRIDE = BUFFERS * A_ROW + 1, B_STRIDE = B_ROW + 1;  // the spare chunk puts rows in distinct banks
const uint B_START = ROWS * A_STRIDE;
const uint C_FRAGMENT = FRAGMENT_M * FRAGMENT_N;

shared Chunk slabs[B_START + BUFFERS * SLAB * B_STRIDE];
shared Sum edges[WORKERS_DOWN * WORKERS_ACROSS * C_FRAGMENT];
Chunk a_fetched[A_FETCHES], b_fetched[B_FETCHES];
FragmentA from_a[2 * DOWN];
FragmentB from_b[2 * ACROSS];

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

void share(uint which) {
  UNROLL(pass, A_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    slabs[i / A_ROW * A_STRIDE + which * A_ROW + i % A_ROW] = a_fetched[pass];
  }
  UNROLL(pass, B_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    slabs[B_START + (which * SLAB + i / B_ROW) * B_STRIDE + i % B_ROW] = b_fetched[pass];
  }
}

// Steps take turns with the two halves of from_a and from_b.
void read(uvec2 own, uint which, uint step) {
  uint d = which * SLAB + step * FRAGMENT_K;
  UNROLL(i, DOWN) {
    uint at = (own.x + i * FRAGMENT_M) * A_STRIDE + d / PER_CHUNK;
    coopMatLoad(from_a[step % 2 * DOWN + i], slabs, at, A_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
  }
  UNROLL(j, ACROSS) {
    uint at = B_START + d * B_STRIDE + own.y / PER_CHUNK + j * FRAGMENT_N / PER_CHUNK;
    coopMatLoad(from_b[step % 2 * ACROSS + j], slabs, at, B_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
  }
}

// A tile that hangs over the edge goes through shared memory, because only there is it known which element is which.
// The whole workgroup goes the same way: lavapipe takes a subgroup's barrier for the workgroup's.
void store_fragment(FragmentC sum, uvec2 corner, uvec2 at) {
  if (N_ALIGNED && corner.x + ROWS <= m && corner.y + COLUMNS <= n) {
    coopMatStore(sum, c, c_first + at.x * n + at.y, n, gl_CooperativeMatrixLayoutRowMajor);
  } else {
    uint first = gl_SubgroupID * C_FRAGMENT;
    coopMatStore(sum, edges, first, FRAGMENT_N, gl_CooperativeMatrixLayoutRowMajor);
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

  FragmentC sums[DOWN * ACROSS];
  UNROLL(i, DOWN * ACROSS) sums[i] = FragmentC(0);
#define RM gl_CooperativeMatrixLayoutRowMajor
#define AT_A(i, d) slabs, (own.x + i * FRAGMENT_M) * A_STRIDE + (d) / PER_CHUNK, A_STRIDE, RM
#define AT_B(j, d) slabs, B_START + (d) * B_STRIDE + own.y / PER_CHUNK + j * FRAGMENT_N / PER_CHUNK, B_STRIDE, RM
#ifdef HOLD_A
#define STEP(d) { FragmentA fa[DOWN]; UNROLL(i, DOWN) coopMatLoad(fa[i], AT_A(i, d)); UNROLL(j, ACROSS) { FragmentB fb; coopMatLoad(fb, AT_B(j, d)); UNROLL(i, DOWN) sums[i * ACROSS + j] = coopMatMulAdd(fa[i], fb, sums[i * ACROSS + j]); } }
#else
#define STEP(d) { FragmentB fb[ACROSS]; UNROLL(j, ACROSS) coopMatLoad(fb[j], AT_B(j, d)); UNROLL(i, DOWN) { FragmentA fa; coopMatLoad(fa, AT_A(i, d)); UNROLL(j, ACROSS) sums[i * ACROSS + j] = coopMatMulAdd(fa, fb[j], sums[i * ACROSS + j]); } }
#endif
#ifdef NOFETCH
#define fetch(c, s) if (s == 0) fetch(c, s)
#endif
#ifdef BRANCH
#define fetch(c, s) if (s < depth) fetch(c, s)
#endif
#if defined(V1)
  fetch(corner, 0);
  [[dont_unroll]] for (uint start = 0; start < depth; start += SLAB) {
    barrier();
    share(0);
#ifdef EARLY
    fetch(corner, start + SLAB);
    barrier();
#else
    barrier();
    fetch(corner, start + SLAB);
#endif
    UNROLL(step, DEPTH) STEP(step * FRAGMENT_K)
  }
#elif defined(V2)
  fetch(corner, 0);
  [[dont_unroll]] for (uint start = 0, which = 0; start < depth; start += SLAB, which ^= 1) {
    share(which);
    fetch(corner, start + SLAB);
    barrier();
    UNROLL(step, DEPTH) STEP(which * SLAB + step * FRAGMENT_K)
  }
#elif defined(V3)
  fetch(corner, 0);
  share(0);
  fetch(corner, SLAB);
  [[dont_unroll]] for (uint start = 0, which = 0; start < depth; start += SLAB, which ^= 1) {
    barrier();
    UNROLL(step, DEPTH / 2) STEP(which * SLAB + step * FRAGMENT_K)
    share(which ^ 1);
    fetch(corner, start + 2 * SLAB);
    UNROLL(step, DEPTH / 2) STEP(which * SLAB + (step + DEPTH / 2) * FRAGMENT_K)
  }
#else
  fetch(corner, 0);
  share(0);
  fetch(corner, SLAB);
  barrier();
  read(own, 0, 0);
  [[dont_unroll]] for (uint start = 0, which = 0; start < depth; start += SLAB) {
    UNROLL(step, DEPTH) {
#ifdef SIMPLE
      if (step > 0) read(own, which, step);
#else
      if (step == DEPTH - 1) barrier();
      read(own, which, (step + 1) % DEPTH);
#endif
      UNROLL(i, DOWN) {
#ifndef SIMPLE
        if (step == DEPTH - 2 && i == DOWN / 2) {
          if (BUFFERS == 1) barrier();
          share(which ^= BUFFERS - 1);
          fetch(corner, start + 2 * SLAB);
        }
#endif
        UNROLL(j, ACROSS) {
          sums[i * ACROSS + j] = coopMatMulAdd(from_a[step % 2 * DOWN + i], from_b[step % 2 * ACROSS + j], sums[i * ACROSS + j]);
        }
      }
    }
#ifdef SIMPLE
    if (BUFFERS == 1) barrier();
    share(which ^= BUFFERS - 1);
    fetch(corner, start + 2 * SLAB);
    barrier();
    read(own, which, 0);
#endif
  }
#endif
#ifdef NOEDGE
  UNROLL(i, DOWN) UNROLL(j, ACROSS) coopMatStore(sums[i * ACROSS + j], c, (corner.x + own.x + i * 16) * n + corner.y + own.y + j * 16, n, RM);
#else
  UNROLL(i, DOWN) UNROLL(j, ACROSS) store_fragment(sums[i * ACROSS + j], corner, corner + own + uvec2(i * FRAGMENT_M, j * FRAGMENT_N));
#endif
}
