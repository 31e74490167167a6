#!/usr/bin/env -S gpuc run
// 9. An image filter: Sobel's edge detector. An image has its size with it, and its 8-bit values read as 0 to 1.
//
//   gpuc run edges.comp --in picture=photo.jpg --out edges=edges.png
#version 460

layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 0, rgba8) uniform readonly image2D picture;
layout(binding = 1, rgba8) uniform writeonly image2D edges;

// The border's pixels repeat outwards.
vec3 colour_at(ivec2 at) { return imageLoad(picture, clamp(at, ivec2(0), imageSize(picture) - 1)).rgb; }

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, imageSize(edges)))) return;
  vec3 across = vec3(0), down = vec3(0);
  for (int i = -1; i <= 1; i++) {
    float weight = i == 0 ? 2 : 1;
    across += weight * (colour_at(at + ivec2(1, i)) - colour_at(at + ivec2(-1, i)));
    down += weight * (colour_at(at + ivec2(i, 1)) - colour_at(at + ivec2(i, -1)));
  }
  imageStore(edges, at, vec4(sqrt(across * across + down * down) / 2, 1));
}
