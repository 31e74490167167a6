#!/usr/bin/env -S gpuc run --in x=data/x.csv --in w=data/w.csv --expect y=data/02_zip.csv
// Multiply each element of x by that of w, and give 0 where x is negative.
#version 460

layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer W { float w[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  // Your code goes here.
}
