#version 460
// Rung 2: neighbouring threads take neighbouring columns.
//
// They now read one value of A and a run of B, which the memory system serves in one go. With only a few rows there is
// nothing to reuse, so this is also the kernel for a vector times a matrix.
#include "operands.glsl"

layout(local_size_x = 128) in;

void main() {
  uint entry = group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  if (entry >= m * n) return;
  uint row = entry / n, column = entry % n;
  Sum sum = Sum(0);
  for (uint d = 0; d < depth; d++) sum = multiply_add(a(row, d), b(d, column), sum);
  store(row, column, sum);
}
