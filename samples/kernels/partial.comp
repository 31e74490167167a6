#!/usr/bin/env -S gpuc run --grid 262144 --temp sums=f32:1024 --then total.comp --grid 256
// 10. A chain of two kernels: a sum that uses the whole device. Each workgroup sums its share, and total.comp then
// sums those sums, which never leave the device. The first line holds the chain, so this file is a command.
//
//   ./partial.comp --in x=x.npy --out y=-
#version 460

layout(local_size_x = 256) in;
#include "common/reduce.glsl"

// Two views of one buffer. Memory is fastest when each invocation has several wide loads under way.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 0) readonly buffer Fours { vec4 fours[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

void main() {
  uint groups = min(gl_NumWorkGroups.x, sums.length());
  if (gl_WorkGroupID.x >= groups) return;
  uint count = fours.length(), stride = groups * gl_WorkGroupSize.x, i = gl_GlobalInvocationID.x;
  vec4 sum = vec4(0);
  for (; i + 3 * stride < count; i += 4 * stride)
    sum += (fours[i] + fours[i + stride]) + (fours[i + 2 * stride] + fours[i + 3 * stride]);
  for (; i < count; i += stride) sum += fours[i];

  uint leftover = 4 * count + gl_GlobalInvocationID.x;
  if (leftover < x.length()) sum.x += x[leftover];
  float total = workgroup_sum((sum.x + sum.y) + (sum.z + sum.w));
  if (gl_LocalInvocationID.x == 0) sums[gl_WorkGroupID.x] = total;
}
