#!/usr/bin/env -S gpuc run --in x=data/x.csv --expect y=data/03_reverse.csv
// A solution to ../03_reverse.comp.
#version 460

layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] = x[x.length() - 1 - i];
}
