#version 460
// For a matrix times a vector, or a few: LANES threads share each entry of C, and read its row of A side by side.
//
// Nothing is reused, so all that counts is to stream A at full bandwidth. The lanes' sums meet in a tree.
#include "vectors.glsl"

const uint THREADS = 128;
layout(local_size_x = THREADS) in;
layout(constant_id = 0) const uint LANES = THREADS;  // a power of 2
layout(constant_id = 1) const bool ONE_COLUMN = false;

shared Sum sums[THREADS];

Vector b_column(uint d, uint column) {
  Vector values = Vector(0);
  if (ONE_COLUMN && K_ALIGNED) {
    values = widen(b_vectors[(b_first + d) / WIDTH]);
  } else {
    UNROLL(i, WIDTH) values[i] = b(d + i, column);
  }
  return values;
}

void main() {
  uint thread = gl_LocalInvocationID.x, lane = thread % LANES;
  uint entry = group_number() * (THREADS / LANES) + thread / LANES;
  uint row = entry / n, column = entry % n;

  Vector partial = Vector(0);
  for (uint d = lane * WIDTH; d < depth; d += LANES * WIDTH) {
    partial = multiply_add(a_vector(row, d), b_column(d, column), partial);
  }
  UNROLL(i, WIDTH - 1) partial[0] += partial[i + 1];
  sums[thread] = partial[0];
  for (uint stride = LANES / 2; stride > 0; stride /= 2) {
    barrier();
    if (lane < stride) sums[thread] += sums[thread + stride];
  }
  if (lane == 0) store(row, column, sums[thread]);
}
