#!/usr/bin/env -S gpuc run --in x=data/x.csv --expect y=data/01_map.csv
// Add 10 to each element. There is an invocation for each, and gl_GlobalInvocationID.x says which it is.
#version 460

layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  // Your code goes here.
}
