#!/usr/bin/env -S gpuc run --in x=data/x.csv --grid 4 --expect y=data/05_stride.csv
// Square each element. There are only four invocations, so each must take several.
#version 460

layout(local_size_x = 2) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  uint first = gl_GlobalInvocationID.x, invocations = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  // Your code goes here.
}
