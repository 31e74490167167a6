// One pass over a batch of tiles: fetch each pixel, run it through the includer's `apply_steps`, and store it.
//
// The first pass fetches from the file's own samples, through any turn or crop. A later one is a filter along one
// axis, or a gather, of the vec4 pixels that the pass before it stored. The last pass stores the output's own samples,
// four pixels to a thread, because four pixels of any layout are whole words.
#include "step.glsl"

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 0) const uint GROUP_WIDTH = 32;
layout(constant_id = 1) const uint GROUP_HEIGHT = 4;
layout(constant_id = 2) const uint IN_CHANNELS = 3;
layout(constant_id = 3) const uint IN_BITS = 8;
layout(constant_id = 4) const uint OUT_CHANNELS = 3;
layout(constant_id = 5) const uint OUT_BITS = 8;

#ifdef FILTER_AXIS
layout(binding = 2) readonly buffer Input { vec4 inputs[]; };

vec4 fetch() {
  // Each position has three words: its first input, the number of taps, and where their weights start.
  uint taps = pass.taps_at + 3 * position[FILTER_AXIS];
  int first = int(table[taps]);
  uint count = table[taps + 1], weights = pass.weights_at + table[taps + 2];
  uint start = pass.input_at - pass.input_origin.y * pass.input_width - pass.input_origin.x;
  uvec2 at = position;
  vec4 sum = vec4(0);
  for (uint i = 0; i < count; i++) {
    at[FILTER_AXIS] = clamp(first + int(i), 0, int(pass.input_size[FILTER_AXIS]) - 1);
    sum += parameter(weights + i) * inputs[start + at.y * pass.input_width + at.x];
  }
  return sum;
}
#elif defined(GATHER)
vec4 fetch() { return GATHER(pass.gather_at); }
#else
layout(binding = 2) readonly buffer Source { uint source[]; };

float sample_at(uint index) {
  const uint per_word = 32 / IN_BITS, full = ~0u >> (32 - IN_BITS);
  uint word = source[pass.input_at + index / per_word];
  return IN_BITS == 32 ? uintBitsToFloat(word) : float(word >> index % per_word * IN_BITS & full) / float(full);
}

vec4 fetch() {
  ivec2 within = ivec2(position - pass.tile_origin);
  uint first = uint(pass.source_first + within.x * pass.source_across + within.y * pass.source_down) * IN_CHANNELS;
  vec4 c = vec4(vec3(sample_at(first)), 1);
  if (IN_CHANNELS >= 3) c.gb = vec2(sample_at(first + 1), sample_at(first + 2));
  if (IN_CHANNELS % 2 == 0) c.a = sample_at(first + IN_CHANNELS - 1);
  return c;
}
#endif

// This invocation's place among those of its tile.
uvec2 find_thread() {
  load_pass();
  uvec2 group = uvec2(item_group % pass.groups_across, item_group / pass.groups_across);
  return group * uvec2(GROUP_WIDTH, GROUP_HEIGHT) + gl_LocalInvocationID.xy;
}

vec4 make_pixel(uvec2 within) {
  position = pass.tile_origin + within;
  return apply_steps(fetch());
}

#ifdef LAST_PASS
layout(binding = 3) writeonly buffer Output { uint outputs[]; };

const uint QUAD_WORDS = OUT_CHANNELS * OUT_BITS / 8;

uvec4 quantise(vec4 c) {
  if (OUT_BITS == 32) return floatBitsToUint(c);
  return uvec4(to_unit(c) * float(~0u >> (32 - OUT_BITS)) + 0.5);
}

// Rows are dense, so a quad of pixels may run on into the next. It belongs to the row of its first pixel.
void main() {
  uvec2 thread = find_thread(), size = pass.tile_size;
  uint quad = (thread.y * size.x + 3) / 4 + thread.x;
  uvec2 within = uvec2(quad * 4 - thread.y * size.x, thread.y);
  if (any(greaterThanEqual(within, size))) return;

  uint words[QUAD_WORDS];
  [[unroll]] for (uint i = 0; i < QUAD_WORDS; i++) words[i] = 0;
  [[unroll]] for (uint pixel = 0; pixel < 4; pixel++) {
    uvec4 samples = quantise(make_pixel(min(within, size - 1)));
    if (OUT_CHANNELS == 2) samples.g = samples.a;
    [[unroll]] for (uint channel = 0; channel < OUT_CHANNELS; channel++) {
      uint bit = (pixel * OUT_CHANNELS + channel) * OUT_BITS;
      words[bit / 32] |= samples[channel] << bit % 32;
    }
    within = within.x + 1 < size.x ? within + uvec2(1, 0) : uvec2(0, within.y + 1);
  }
  [[unroll]] for (uint i = 0; i < QUAD_WORDS; i++) outputs[pass.output_at + quad * QUAD_WORDS + i] = words[i];
}
#else
layout(binding = 3) writeonly buffer Output { vec4 outputs[]; };

void main() {
  uvec2 within = find_thread();
  if (any(greaterThanEqual(within, pass.tile_size))) return;
  outputs[pass.output_at + within.y * pass.tile_size.x + within.x] = make_pixel(within);
}
#endif
