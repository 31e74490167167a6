#version 460
// Rung 1: a thread for each entry of C.
//
// Neighbouring threads take neighbouring rows, so each of their loads from A falls in a cache line of its own.
#include "operands.glsl"

layout(local_size_x = 128) in;

void main() {
  uint entry = group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  if (entry >= m * n) return;
  uint row = entry % m, column = entry / m;
  Sum sum = Sum(0);
  for (uint d = 0; d < depth; d++) sum = multiply_add(a(row, d), b(d, column), sum);
  store(row, column, sum);
}
