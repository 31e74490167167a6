#version 460
// Rung 3: a workgroup copies a slab of A and of B into shared memory, and all its threads multiply from there.
//
// Each value fetched from global memory now serves a whole row or column of the tile. A thread still owns one entry.
#include "operands.glsl"

const uint ROWS = 8, COLUMNS = 16, SLAB = 32, THREADS = ROWS * COLUMNS;
layout(local_size_x = THREADS) in;
#include "slabs.glsl"

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uint row = gl_LocalInvocationID.x / COLUMNS, column = gl_LocalInvocationID.x % COLUMNS;

  Sum sum = Sum(0);
  for (uint start = 0; start < depth; start += SLAB) {
    copy_slabs(corner, start);
    barrier();
    UNROLL(d, SLAB) sum = multiply_add(a_slab[row][d], b_slab[d][column], sum);
    barrier();
  }
  store(corner.x + row, corner.y + column, sum);
}
