#!/usr/bin/env -S gpuc run --in x=data/x.csv --in w=data/w.csv --expect y=data/08_dot.csv
// A solution to ../08_dot.comp.
#version 460

layout(local_size_x = 16) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer W { float w[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

shared float terms[16];

void main() {
  uint lane = gl_LocalInvocationID.x;
  terms[lane] = x[lane] * w[lane];
  for (uint stride = 8; stride > 0; stride /= 2) {
    barrier();
    if (lane < stride) terms[lane] += terms[lane + stride];
  }
  if (lane == 0) y[0] = terms[0];
}
