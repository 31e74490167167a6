// What a pixel step can use. A step is a function `vec4 name(vec4 c, uint at)`, whose parameters start at `at`.
#ifndef GPUC_STEP
#define GPUC_STEP
#include "common/batch.glsl"
#include "common/colour.glsl"

// The same as PassRow in src/image/batch_renderer.cpp. A tile is the part of a picture that the pass makes.
struct Pass {
  uvec2 picture_size;
  uvec2 tile_origin, tile_size;
  uvec2 input_origin, second_origin;
  uint input_width, second_width;
  int source_first, source_across, source_down;  // The tile's first pixel in the source, and the steps from it.
  uint input_at, second_at, output_at;           // In the buffers' own elements.
  uint steps_at;                                 // In the table: where each step's parameters start.
  uint weights_at, taps_at, gather_at;
  uvec2 input_size;                              // Of the whole picture that a filter or a gather reads.
  uint groups_across;
} pass;

void load_pass() {
  uint at = find_row();
  pass = Pass(table_pair(at), table_pair(at + 2), table_pair(at + 4), table_pair(at + 6), table_pair(at + 8),
              table[at + 10], table[at + 11], int(table[at + 12]), int(table[at + 13]), int(table[at + 14]),
              table[at + 15], table[at + 16], table[at + 17], table[at + 18], table[at + 19], table[at + 20],
              table[at + 21], table_pair(at + 22), table[at + 24]);
}

layout(binding = 1) readonly buffer Second { vec4 second_inputs[]; };

uvec2 position;  // of this pixel in the whole picture

float parameter(uint at) { return uintBitsToFloat(table[at]); }
vec3 parameter3(uint at) { return vec3(parameter(at), parameter(at + 1), parameter(at + 2)); }

// Where the bulk data of a step that has any starts in the table.
uint data_of(uint at) { return table[at - 1]; }

// This pixel in the pass's second input; see Plan::add_after_blur.
vec4 second_pixel() {
  uvec2 at = position - pass.second_origin;
  return second_inputs[pass.second_at + at.y * pass.second_width + at.x];
}

vec4 unpremultiplied(vec4 c) { return vec4(c.a > 1e-6 ? c.rgb / c.a : vec3(0), c.a); }

#endif
