#!/usr/bin/env -S gpuc run
// 3. Including gpuc's own GLSL. The built-in tanh gives NaN for large input on some drivers; safe_tanh does not.
//
//   gpuc run gelu.comp --in x=x.npy --out y=y.npy
#version 460
#include "common/maths.glsl"

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

const float ROOT_OF_TWO_OVER_PI = 0.7978845608;

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= y.length()) return;
  float v = x[i];
  y[i] = 0.5 * v * (1 + safe_tanh(ROOT_OF_TWO_OVER_PI * (v + 0.044715 * v * v * v)));
}
