#!/usr/bin/env -S gpuc run --in a=data/a.csv --expect y=data/11_image.csv
// Sum each 3x3 neighbourhood of an image. Beyond its edges, use the nearest pixel: see imageSize and imageLoad.
#version 460

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0, r32f) uniform readonly image2D a;
layout(binding = 1, r32f) uniform writeonly image2D y;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec4 sum = vec4(0);
  // Your code goes here.
  imageStore(y, at, sum);
}
