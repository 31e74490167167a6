#!/usr/bin/env -S gpuc run --in w=data/w.csv --grid 16 --expect y=data/06_histogram.csv
// A solution to ../06_histogram.comp.
#version 460

layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer W { uint w[]; };
layout(binding = 1) buffer Y { uint y[10]; };

void main() {
  uint digit = w[gl_GlobalInvocationID.x];
  atomicAdd(y[digit], 1);
}
