#version 460
// Rung 6: 16-byte accesses, a layout that suits the banks of shared memory, and double buffering.
//
// While one slab is multiplied out of shared memory, the next is on its way from global memory into the other half, so
// one barrier a slab is enough. A's slab is stored transposed, which lets a thread read its rows as vectors too.
#include "vectors.glsl"

layout(local_size_x_id = 0, local_size_y_id = 6) in;
layout(constant_id = 0) const uint THREADS = 256;
layout(constant_id = 1) const uint DOWN = 8;  // entries that a thread owns
layout(constant_id = 2) const uint ACROSS = 8;
layout(constant_id = 3) const uint WORKERS_DOWN = 16;    // threads; a multiple of 4
layout(constant_id = 4) const uint WORKERS_ACROSS = 16;  // a multiple of 8
layout(constant_id = 5) const uint DEPTH = 8;
// When C is too small to fill the device, two teams of THREADS take turns along K, each with slabs of its own.
layout(constant_id = 6) const uint TEAMS = 1;

const uint ROWS = DOWN * WORKERS_DOWN, COLUMNS = ACROSS * WORKERS_ACROSS;
const uint A_FETCHES = ROWS * DEPTH / WIDTH / THREADS, B_FETCHES = COLUMNS * DEPTH / WIDTH / THREADS;
const uint A_STRIDE = ROWS / WIDTH + 1;  // the spare vector spreads the transposing stores over the banks
const uint B_STRIDE = COLUMNS / WIDTH;
const uint VECTORS = ACROSS / WIDTH;

shared Vector a_slabs[TEAMS * 2 * DEPTH * A_STRIDE];  // [team][half][d][row]
shared Vector b_slabs[TEAMS * 2 * DEPTH * B_STRIDE];  // [team][half][d][column]
uint team_d = TEAMS == 1 ? 0 : gl_LocalInvocationID.y * 2 * DEPTH;
Vector a_fetched[A_FETCHES], b_fetched[B_FETCHES];

void fetch(uvec2 corner, uint start) {
  UNROLL(pass, A_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    a_fetched[pass] = a_vector(corner.x + i / (DEPTH / WIDTH), start + i % (DEPTH / WIDTH) * WIDTH);
  }
  UNROLL(pass, B_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    b_fetched[pass] = b_vector(start + i / B_STRIDE, corner.y + i % B_STRIDE * WIDTH);
  }
}

void write_slabs(uint first_d) {
  first_d += team_d;
  UNROLL(pass, A_FETCHES) {
    uint i = pass * THREADS + gl_LocalInvocationID.x;
    uint row = i / (DEPTH / WIDTH), d = first_d + i % (DEPTH / WIDTH) * WIDTH;
    UNROLL(j, WIDTH) a_slabs[(d + j) * A_STRIDE + row / WIDTH][row % WIDTH] = a_fetched[pass][j];
  }
  UNROLL(pass, B_FETCHES) b_slabs[first_d * B_STRIDE + pass * THREADS + gl_LocalInvocationID.x] = b_fetched[pass];
  barrier();
}

Vector from_a[2 * DOWN / WIDTH], from_b[2 * VECTORS];

// Steps along K take turns with the two halves of from_a and from_b, so that one is read while the other is multiplied.
void read(uint turn, uint d, uvec2 own) {
  d += team_d;
  UNROLL(i, DOWN / WIDTH) from_a[turn * DOWN / WIDTH + i] = a_slabs[d * A_STRIDE + i * WORKERS_DOWN + own.x];
  UNROLL(j, VECTORS) from_b[turn * VECTORS + j] = b_slabs[d * B_STRIDE + j * WORKERS_ACROSS + own.y];
}

// Warp tiling: each 32 threads form a patch of 4x8 in zigzag order. They then read few values at once, and those lie in
// distinct banks.
uvec2 own_place() {
  uint patch_number = gl_LocalInvocationID.x / 32, lane = gl_LocalInvocationID.x % 32;
  return uvec2(patch_number / (WORKERS_ACROSS / 8) * 4 + lane / 16 * 2 + lane % 2,
               patch_number % (WORKERS_ACROSS / 8) * 8 + lane / 2 % 8);
}

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS)), own = own_place();

  Vector sums[DOWN * VECTORS];
  UNROLL(i, DOWN * VECTORS) sums[i] = Vector(0);
  fetch(corner, team_d);
  write_slabs(0);
  read(0, 0, own);
  // An iteration takes both halves, so that every address in shared memory is a constant offset.
  [[dont_unroll]] for (uint start = 0; start < depth; start += TEAMS * 2 * DEPTH) {
    UNROLL(slab, 2) {
      uint next = start + team_d + (slab == 0 ? DEPTH : TEAMS * 2 * DEPTH);
      // The very last fetch is unused, but saves a branch.
      fetch(corner, slab == 0 || next < depth || !WHOLE_STEPS ? next : 0);
      UNROLL(d, DEPTH) {
        if (d == DEPTH - 1) write_slabs((1 - slab) * DEPTH);
        read((d + 1) % 2, (slab * DEPTH + d + 1) % (2 * DEPTH), own);
        UNROLL(i, DOWN) UNROLL(j, VECTORS) {
          Vector factor = Vector(from_a[d % 2 * DOWN / WIDTH + i / WIDTH][i % WIDTH]);
          sums[i * VECTORS + j] = multiply_add(factor, from_b[d % 2 * VECTORS + j], sums[i * VECTORS + j]);
        }
      }
    }
  }
  if (TEAMS == 2) {  // The host gives them a tiling whose slabs have room for a tile.
    barrier();
    if (team_d != 0) UNROLL(i, DOWN * VECTORS) b_slabs[i * THREADS + gl_LocalInvocationID.x] = sums[i];
    barrier();
    if (team_d != 0) return;
    UNROLL(i, DOWN * VECTORS) sums[i] += b_slabs[i * THREADS + gl_LocalInvocationID.x];
  }
  UNROLL(i, DOWN) UNROLL(j, VECTORS) {
    uint row = (i / WIDTH * WORKERS_DOWN + own.x) * WIDTH + i % WIDTH, column = (j * WORKERS_ACROSS + own.y) * WIDTH;
    store_vector(corner.x + row, corner.y + column, sums[i * VECTORS + j]);
  }
}
