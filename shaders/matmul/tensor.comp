#version 460
// Rung 7: tensor cores, for f16, bf16 and i8.
// The plan is rung 6's, with subgroups for threads and fragments for entries.
//
// The next slab waits in registers rather than in a second half of shared memory. That leaves room for two workgroups
// on a compute unit, and each works while the other waits at a barrier.
//
// This reads the operands as they are stored. Large products repay packing them first: see halves/ and int8/.
#include "fragments.glsl"
#include "chunks.glsl"
#include "fragment_tile.glsl"

const uint SLAB = DEPTH * FRAGMENT_K;
const uint A_ROW = SLAB / PER_CHUNK, B_ROW = COLUMNS / PER_CHUNK;  // in chunks
const uint A_FETCHES = ROWS * A_ROW / THREADS, B_FETCHES = SLAB * B_ROW / THREADS;
// 16 spare bytes put rows in distinct banks, and keep the alignment that Vulkan asks of a fragment's stride.
const uint A_STRIDE = A_ROW + 4 / CHUNK_WORDS, B_STRIDE = B_ROW + 4 / CHUNK_WORDS;

shared Chunk a_slab[ROWS * A_STRIDE], b_slab[SLAB * B_STRIDE];
Chunk a_fetched[A_FETCHES], b_fetched[B_FETCHES];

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

void write_slabs() {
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
      coopMatLoad(from_b[j], b_slab, d * B_STRIDE + own.y / PER_CHUNK + j * FRAGMENT_N / PER_CHUNK, B_STRIDE,
                  ROW_MAJOR);
    }
    UNROLL(i, DOWN) {
      FragmentA from_a;
      coopMatLoad(from_a, a_slab, (own.x + i * FRAGMENT_M) * A_STRIDE + d / PER_CHUNK, A_STRIDE, ROW_MAJOR);
      UNROLL(j, ACROSS) sums[i * ACROSS + j] = coopMatMulAdd(from_a, from_b[j], sums[i * ACROSS + j]);
    }
  }
}

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uvec2 own = place_of(uvec2(0), 0, 0);

  UNROLL(i, DOWN * ACROSS) sums[i] = FragmentC(0);
  fetch(corner, 0);
  [[dont_unroll]] for (uint start = 0; start < depth; start += SLAB) {
    write_slabs();
    fetch(corner, start + SLAB);
    multiply_slab(own);
  }
  store_tile(corner);
}
