#!/usr/bin/env -S gpuc run
// 4. Two dimensions, and shared memory. Accesses coalesce when neighbouring invocations touch neighbouring elements, so
// a workgroup reads a square along its rows, transposes it in shared memory, and writes it along its rows again.
//
//   gpuc run transpose.comp --in x=300x200.npy --out y=y.npy:f32:200x300 --set rows=300 --set columns=200
#version 460

const uint SIDE = 8;
layout(local_size_x = SIDE, local_size_y = SIDE) in;

layout(push_constant) uniform Size { uint rows, columns; };  // Of x.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

shared float square[SIDE][SIDE + 1];  // The spare column keeps a column's elements in different banks.

void main() {
  uvec2 within = gl_LocalInvocationID.xy, to = gl_GlobalInvocationID.xy, from = gl_WorkGroupID.yx * SIDE + within;
  if (from.x < columns && from.y < rows) square[within.y][within.x] = x[from.y * columns + from.x];
  barrier();
  if (to.x < rows && to.y < columns) y[to.y * rows + to.x] = square[within.x][within.y];
}
