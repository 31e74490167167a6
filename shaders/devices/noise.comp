#version 460
// Fills a buffer with random words. Memory and arithmetic can both run faster on zeros than on real data.
#include "common/random.glsl"

layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Words { uint words[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < words.length()) words[i] = hash(i);
}
