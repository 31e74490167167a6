#!/usr/bin/env -S gpuc run
// 2. A constant from the command line, and an array that is both read and written.
//
//   gpuc run saxpy.comp --in x=x.npy --inout y=y.npy,out.npy --set alpha=2
#version 460

// With work this light, the workgroup's size matters: try --set GROUP=128 --bench.
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint GROUP = 256;

layout(push_constant) uniform Constants { float alpha; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < y.length()) y[i] += alpha * x[i];
}
