#version 460
// Copies a buffer, 16 bytes to a thread, to measure memory bandwidth.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer From { uvec4 from[]; };
layout(binding = 1) writeonly buffer To { uvec4 to[]; };

const uint REPEATS = 4;

void main() {
  uint first = gl_WorkGroupID.x * gl_WorkGroupSize.x * REPEATS + gl_LocalInvocationID.x;
  uvec4 held[REPEATS];
  for (uint i = 0; i < REPEATS; i++) held[i] = from[first + i * gl_WorkGroupSize.x];
  for (uint i = 0; i < REPEATS; i++) to[first + i * gl_WorkGroupSize.x] = held[i];
}
