#!/usr/bin/env -S gpuc run
// 6. A prefix sum (scan), where each result depends on all before it. Workgroups cannot wait for each other, so just
// one does the work: each invocation sums a run, learns the total of the runs before its own, and goes over it again.
//
//   gpuc run prefix_sum.comp --in x=x.npy --out y=y.npy --grid 1
#version 460

layout(local_size_x = 128) in;
#include "common/reduce.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  if (gl_WorkGroupID.x != 0) return;
  uint run = (x.length() + gl_WorkGroupSize.x - 1) / gl_WorkGroupSize.x;
  uint first = gl_LocalInvocationID.x * run, end = min(first + run, x.length());
  float own = 0, total;
  for (uint i = first; i < end; i++) own += x[i];
  float sum = workgroup_running_sum(own, total) - own;
  for (uint i = first; i < end; i++) y[i] = sum += x[i];
}
