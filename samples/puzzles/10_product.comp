#!/usr/bin/env -S gpuc run --in a=data/a.csv --in b=data/b.csv --expect y=data/10_product.csv
// Multiply two 8x8 matrices. Bring them into shared memory a 4x4 tile at a time, so that each workgroup reads
// each value that it needs only once.
#version 460

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

shared float a_tile[4][4], b_tile[4][4];

void main() {
  uvec2 at = gl_GlobalInvocationID.xy, lane = gl_LocalInvocationID.xy;
  float sum = 0;
  // Your code goes here.
  y[at.y * 8 + at.x] = sum;
}
