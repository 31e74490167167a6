#!/usr/bin/env -S gpuc run --in y=data/x.csv --grid 8 --repeat 16 --counter turn --expect y=data/12_sort.csv
// Sort y in 16 repeats, with eight invocations. On even turns put the pairs (0, 1), (2, 3)... in order, and on
// odd turns (1, 2), (3, 4)... The end of a repeat is the only barrier that holds between workgroups.
#version 460

layout(local_size_x = 4) in;

layout(push_constant) uniform Repeat { uint turn; };
layout(binding = 0) buffer Y { float y[]; };

void main() {
  uint pair = gl_GlobalInvocationID.x;
  // Your code goes here.
}
