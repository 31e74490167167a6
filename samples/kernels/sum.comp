#!/usr/bin/env -S gpuc run
// 5. A reduction: many values become one. Each invocation sums its share, and the workgroup then joins those sums.
// There is a workgroup for each element of the output, so many can each give a part, to be summed in turn.
//
//   gpuc run sum.comp --in x=x.npy --out total=-:f32:1
//   gpuc run sum.comp --in x=x.npy --out total=parts.npy:f32:512 --grid 65536
#version 460

layout(local_size_x = 128) in;
#include "common/reduce.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Total { float total[]; };

void main() {
  float sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < x.length(); i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) sum += x[i];
  sum = workgroup_sum(sum);
  if (gl_LocalInvocationID.x == 0) total[gl_WorkGroupID.x] = sum;
}
