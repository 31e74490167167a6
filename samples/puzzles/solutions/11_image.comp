#!/usr/bin/env -S gpuc run --in a=data/a.csv --expect y=data/11_image.csv
// A solution to ../11_image.comp.
#version 460

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0, r32f) uniform readonly image2D a;
layout(binding = 1, r32f) uniform writeonly image2D y;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec4 sum = vec4(0);
  for (int i = 0; i < 9; i++) sum += imageLoad(a, clamp(at + ivec2(i % 3, i / 3) - 1, ivec2(0), imageSize(a) - 1));
  imageStore(y, at, sum);
}
