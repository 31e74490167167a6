#!/usr/bin/env -S gpuc run --in y=data/x.csv --expect y=data/07_shared.csv
// Rotate each group of eight by one place to the left, in place. No invocation may overwrite what another has
// yet to read, so pass the values through shared memory, with a barrier() between writing and reading.
#version 460

layout(local_size_x = 8) in;

layout(binding = 0) buffer Y { float y[]; };

shared float tile[8];

void main() {
  uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x;
  // Your code goes here.
}
