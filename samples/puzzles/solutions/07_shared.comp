#!/usr/bin/env -S gpuc run --in y=data/x.csv --expect y=data/07_shared.csv
// A solution to ../07_shared.comp.
#version 460

layout(local_size_x = 8) in;

layout(binding = 0) buffer Y { float y[]; };

shared float tile[8];

void main() {
  uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x;
  tile[lane] = y[i];
  barrier();
  y[i] = tile[(lane + 1) % 8];
}
