#!/usr/bin/env -S gpuc run --in y=data/x.csv --grid 8 --repeat 16 --counter turn --expect y=data/12_sort.csv
// A solution to ../12_sort.comp.
#version 460

layout(local_size_x = 4) in;

layout(push_constant) uniform Repeat { uint turn; };
layout(binding = 0) buffer Y { float y[]; };

void main() {
  uint pair = gl_GlobalInvocationID.x;
  uint i = 2 * pair + turn % 2;
  if (i + 1 >= y.length()) return;
  float first = y[i], second = y[i + 1];
  y[i] = min(first, second);
  y[i + 1] = max(first, second);
}
