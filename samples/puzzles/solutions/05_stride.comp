#!/usr/bin/env -S gpuc run --in x=data/x.csv --grid 4 --expect y=data/05_stride.csv
// A solution to ../05_stride.comp.
#version 460

layout(local_size_x = 2) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  uint first = gl_GlobalInvocationID.x, invocations = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  for (uint i = first; i < x.length(); i += invocations) y[i] = x[i] * x[i];
}
