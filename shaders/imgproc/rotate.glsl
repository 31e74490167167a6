// Resamples a picture at an angle. The parameters are whether to interpolate, whether to fill the corners, and their
// colour. The data is PlaceTable in src/image/operations/rotate.cpp.
#include "gather.glsl"

const uint FRACTION_BITS = 20;

vec4 catmull_rom_weights(float t) {
  return vec4(((2 - t) * t - 1) * t, (3 * t - 5) * t * t + 2, ((4 - 3 * t) * t + 1) * t, (t - 1) * t * t) / 2;
}

vec4 bicubic(ivec2 whole, vec2 fraction) {
  vec4 across = catmull_rom_weights(fraction.x), down = catmull_rom_weights(fraction.y);
  vec4 sum = vec4(0);
  [[unroll]] for (int y = 0; y < 4; y++) {
    vec4 line = vec4(0);
    [[unroll]] for (int x = 0; x < 4; x++)
      line += across[x] * inputs[input_row(whole.y + y - 1) + input_column(whole.x + x - 1)];
    sum += down[y] * line;
  }
  return sum;
}

vec4 rotate(uint at) {
  uint column = data_of(at) + 4 * position.x, row = data_of(at) + 4 * (pass.picture_size.x + position.y);
  uvec2 fixed_fraction = table_pair(column + 2) + table_pair(row + 2);
  ivec2 whole = ivec2(table_pair(column) + table_pair(row) + (fixed_fraction >> FRACTION_BITS));
  vec2 fraction = vec2(fixed_fraction % (1 << FRACTION_BITS)) / (1 << FRACTION_BITS);
  vec4 c;
  if (parameter(at) != 0) {
    c = bicubic(whole, fraction);
  } else {
    whole += ivec2(greaterThanEqual(fraction, vec2(0.5)));
    fraction = vec2(0);
    c = inputs[input_row(whole.y) + input_column(whole.x)];
  }
  if (parameter(at + 1) == 0) return c;
  vec2 coverage = clamp(min(vec2(whole + 1) + fraction, vec2(ivec2(pass.input_size) - whole) - fraction), 0, 1);
  float covered = coverage.x * coverage.y;
  return (covered > 0 ? covered * c : vec4(0)) + (1 - covered) * vec4(parameter3(at + 2), parameter(at + 5));
}
