// What a pixel step can use. A step is a function `vec4 name(vec4 c, uint at)`, whose parameters start at `at`.
#ifndef GPUC_STEP
#define GPUC_STEP
#include "common/colour.glsl"

// The same as PassConstants in pass_kernel.cpp. A tile is the part of the picture that one dispatch makes.
layout(push_constant) uniform Pass {
  uvec2 picture_size;
  uvec2 tile_origin, tile_size;
  uvec2 input_origin, kept_origin;
  uint input_width, kept_width;
  int source_first, source_across, source_down;  // the tile's first pixel in the source, and the steps from it
  uint taps_at, input_length;
} pass;

// First where each step's parameters start, then those parameters, then the filter.
layout(binding = 0) readonly buffer Table { uint table[]; };
layout(binding = 1) readonly buffer Kept { vec4 kept[]; };

uvec2 position;  // of this pixel in the whole picture

float parameter(uint at) { return uintBitsToFloat(table[at]); }
vec3 parameter3(uint at) { return vec3(parameter(at), parameter(at + 1), parameter(at + 2)); }

// This pixel as it was before the last two filters; see Plan::add_with_kept.
vec4 kept_pixel() {
  uvec2 at = position - pass.kept_origin;
  return kept[at.y * pass.kept_width + at.x];
}

vec4 unpremultiplied(vec4 c) { return vec4(c.a > 1e-6 ? c.rgb / c.a : vec3(0), c.a); }

#endif
