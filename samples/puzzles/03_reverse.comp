#!/usr/bin/env -S gpuc run --in x=data/x.csv --expect y=data/03_reverse.csv
// Reverse x. An invocation may read any element, and x.length() counts them.
#version 460

layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  // Your code goes here.
}
