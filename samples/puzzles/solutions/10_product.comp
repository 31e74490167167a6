#!/usr/bin/env -S gpuc run --in a=data/a.csv --in b=data/b.csv --expect y=data/10_product.csv
// A solution to ../10_product.comp.
#version 460

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

shared float a_tile[4][4], b_tile[4][4];

void main() {
  uvec2 at = gl_GlobalInvocationID.xy, lane = gl_LocalInvocationID.xy;
  float sum = 0;
  for (uint first = 0; first < 8; first += 4) {
    a_tile[lane.y][lane.x] = a[at.y * 8 + first + lane.x];
    b_tile[lane.y][lane.x] = b[(first + lane.y) * 8 + at.x];
    barrier();
    for (uint k = 0; k < 4; k++) sum += a_tile[lane.y][k] * b_tile[k][lane.x];
    barrier();
  }
  y[at.y * 8 + at.x] = sum;
}
