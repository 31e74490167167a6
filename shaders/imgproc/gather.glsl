// What a gather can use, besides all that a step can. A gather is a function `vec4 name(uint at)`, which makes the
// pixel at `position` from those of the pass before.
#ifndef GPUC_GATHER
#define GPUC_GATHER
#include "step.glsl"

layout(binding = 2) readonly buffer Input { vec4 inputs[]; };

// A pixel is `inputs[input_row(y) + input_column(x)]`. Beyond the picture's edge, it reads as the edge.
uint input_column(int x) { return uint(clamp(x, 0, int(pass.input_size.x) - 1)) - pass.input_origin.x; }
uint input_row(int y) {
  return pass.input_at + (uint(clamp(y, 0, int(pass.input_size.y) - 1)) - pass.input_origin.y) * pass.input_width;
}

#endif
