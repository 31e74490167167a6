// Prefix sums within a workgroup. Define SUM as their type. This file sets the size of the workgroup.
#include "common/unroll.glsl"

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;

shared SUM partial_sums[2][GROUP_SIZE];

// An exclusive scan: the sum of the values of the invocations before this one. All invocations must call it, and pass
// a barrier before they call it again.
SUM sum_before(SUM value, out SUM total) {
  uint lane = gl_LocalInvocationIndex;
  SUM sum = value;
  UNROLL(level, 7) {
    partial_sums[level % 2][lane] = sum;
    barrier();
    if (lane >= 1 << level) sum += partial_sums[level % 2][lane - (1 << level)];
  }
  total = partial_sums[0][GROUP_SIZE / 2 - 1] + partial_sums[0][GROUP_SIZE - 1];
  return sum - value;
}
