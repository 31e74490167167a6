#version 460
// Rung 4: a thread owns a strip of DOWN entries in one column, and keeps their sums in registers.
//
// One read of B from shared memory now feeds DOWN multiplications.
#include "operands.glsl"

const uint DOWN = 8;
const uint ROWS = 32, COLUMNS = 32, SLAB = 16, THREADS = ROWS / DOWN * COLUMNS;
layout(local_size_x = THREADS) in;
#include "slabs.glsl"

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uint row = gl_LocalInvocationID.x / COLUMNS * DOWN, column = gl_LocalInvocationID.x % COLUMNS;

  Sum sums[DOWN];
  UNROLL(i, DOWN) sums[i] = Sum(0);
  for (uint start = 0; start < depth; start += SLAB) {
    copy_slabs(corner, start);
    barrier();
    UNROLL(d, SLAB) {
      Sum from_b = b_slab[d][column];
      UNROLL(i, DOWN) sums[i] = multiply_add(a_slab[row + i][d], from_b, sums[i]);
    }
    barrier();
  }
  UNROLL(i, DOWN) store(corner.x + row + i, corner.y + column, sums[i]);
}
