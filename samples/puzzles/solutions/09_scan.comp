#!/usr/bin/env -S gpuc run --in x=data/x.csv --expect y=data/09_scan.csv
// A solution to ../09_scan.comp.
#version 460

layout(local_size_x = 16) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

shared float totals[16];

void main() {
  uint lane = gl_LocalInvocationID.x;
  float total = x[lane];
  for (uint stride = 1; stride < 16; stride *= 2) {
    totals[lane] = total;
    barrier();
    if (lane >= stride) total += totals[lane - stride];
    barrier();
  }
  y[lane] = total;
}
