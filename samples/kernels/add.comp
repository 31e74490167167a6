#!/usr/bin/env -S gpuc run
// 1. The least a kernel needs. One invocation runs for each element of the output.
//
//   gpuc run add.comp --in a=a.npy --in b=b.npy --out c=c.npy
#version 460

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  // Invocations come in whole workgroups, so the last few may lie past the end.
  if (i < c.length()) c[i] = a[i] + b[i];
}
