#!/usr/bin/env -S gpuc run --in x=data/x.csv --expect y=data/09_scan.csv
// Give the running totals of x in four steps. In each, add the value that lies 1, 2, 4 and then 8 places back.
#version 460

layout(local_size_x = 16) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

shared float totals[16];

void main() {
  uint lane = gl_LocalInvocationID.x;
  float total = x[lane];
  // Your code goes here.
  y[lane] = total;
}
