#version 460
// Rung 3: a workgroup copies a slab of A and of B into shared memory, and all its threads multiply from there.
//
// Each value fetched from global memory now serves a whole row or column of the tile. A thread still owns one entry.
#include "operands.glsl"

const uint ROWS = 8, COLUMNS = 16, SLAB = 32, THREADS = ROWS * COLUMNS;
layout(local_size_x = THREADS) in;

shared Sum a_slab[ROWS][SLAB];
shared Sum b_slab[SLAB][COLUMNS];

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  uint thread = gl_LocalInvocationID.x, row = thread / COLUMNS, column = thread % COLUMNS;

  Sum sum = Sum(0);
  for (uint start = 0; start < depth; start += SLAB) {
    UNROLL(pass, ROWS * SLAB / THREADS) {
      uint i = pass * THREADS + thread;
      a_slab[i / SLAB][i % SLAB] = a(corner.x + i / SLAB, start + i % SLAB);
    }
    UNROLL(pass, SLAB / ROWS) b_slab[pass * ROWS + row][column] = b(start + pass * ROWS + row, corner.y + column);
    barrier();
    UNROLL(d, SLAB) sum = multiply_add(a_slab[row][d], b_slab[d][column], sum);
    barrier();
  }
  store(corner.x + row, corner.y + column, sum);
}
