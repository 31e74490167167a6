// The second kernel of partial.comp's chain. It runs as one workgroup.
#version 460

layout(local_size_x = 256) in;
#include "common/reduce.glsl"

layout(binding = 0) readonly buffer Sums { float sums[]; };
layout(binding = 1) writeonly buffer Y { float y; };

void main() {
  float sum = 0;
  for (uint i = gl_LocalInvocationID.x; i < sums.length(); i += gl_WorkGroupSize.x) sum += sums[i];
  sum = workgroup_sum(sum);
  if (gl_GlobalInvocationID.x == 0) y = sum;
}
