#version 460
// Rung 5: a thread owns DOWN x ACROSS entries, and adds an outer product to them at each step along K.
//
// DOWN + ACROSS reads from shared memory now feed DOWN * ACROSS multiplications.
#include "operands.glsl"

const uint DOWN = 8, ACROSS = 4;
const uint ROWS = 64, COLUMNS = 64, SLAB = 8, THREADS = ROWS / DOWN * COLUMNS / ACROSS;
layout(local_size_x = THREADS) in;
#include "slabs.glsl"

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uint row = gl_LocalInvocationID.x / (COLUMNS / ACROSS) * DOWN;
  uint column = gl_LocalInvocationID.x % (COLUMNS / ACROSS) * ACROSS;

  Sum sums[DOWN][ACROSS];
  UNROLL(i, DOWN) UNROLL(j, ACROSS) sums[i][j] = Sum(0);
  for (uint start = 0; start < depth; start += SLAB) {
    copy_slabs(corner, start);
    barrier();
    UNROLL(d, SLAB) {
      Sum from_a[DOWN], from_b[ACROSS];
      UNROLL(i, DOWN) from_a[i] = a_slab[row + i][d];
      UNROLL(j, ACROSS) from_b[j] = b_slab[d][column + j];
      UNROLL(i, DOWN) UNROLL(j, ACROSS) sums[i][j] = multiply_add(from_a[i], from_b[j], sums[i][j]);
    }
    barrier();
  }
  UNROLL(i, DOWN) UNROLL(j, ACROSS) store(corner.x + row + i, corner.y + column + j, sums[i][j]);
}
