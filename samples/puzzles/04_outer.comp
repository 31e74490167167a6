#!/usr/bin/env -S gpuc run --in x=data/x.csv --in w=data/w.csv --expect y=data/04_outer.csv
// Fill a table with x[row] * w[column]. The grid has two axes now, and the table is stored row by row.
#version 460

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer W { float w[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  // Your code goes here.
}
