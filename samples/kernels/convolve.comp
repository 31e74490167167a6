#!/usr/bin/env -S gpuc run
// 7. Pictures are arrays too: height x width x channels, with values as they are stored. This weighs each pixel's 3x3
// neighbours, and repeats the edge.
//
//   gpuc run convolve.comp --in x=../lake.png --out y=sharp.png --set width=768 --set weights=0,-1,0,-1,5,-1,0,-1,0
#version 460

layout(local_size_x = 16, local_size_y = 8) in;
layout(constant_id = 0) const int channels = 3;

layout(push_constant) uniform Filter {
  float weights[9];
  int width;
};
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  ivec2 size = ivec2(width, x.length() / channels / width), at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  for (int channel = 0; channel < channels; channel++) {
    float sum = 0;
    for (int i = 0; i < 9; i++) {
      ivec2 from = clamp(at + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
      sum += weights[i] * x[(from.y * width + from.x) * channels + channel];
    }
    y[(at.y * width + at.x) * channels + channel] = sum;
  }
}
