// Look-up tables. Each one's parameters are its size, the low end of its domain, the scale from there to table
// positions, and its RGB rows.
#ifndef GPUC_LUT
#define GPUC_LUT
#include "step.glsl"

const uint LUT_HEADER = 7;

// Gives the cell that a colour falls in, and how far into it.
uvec3 locate(vec3 colour, uint at, out vec3 fraction) {
  float last = parameter(at) - 1;
  vec3 place = to_unit((colour - parameter3(at + 1)) * parameter3(at + 4)) * last;
  vec3 cell = min(floor(place), last - 1);
  fraction = place - cell;
  return uvec3(cell);
}

vec4 lut_1d(vec4 c, uint at) {
  vec3 fraction;
  uvec3 cell = locate(c.rgb, at, fraction);
  [[unroll]] for (uint i = 0; i < 3; i++) {
    uint entry = at + LUT_HEADER + 3 * cell[i] + i;
    c[i] = mix(parameter(entry), parameter(entry + 3), fraction[i]);
  }
  return c;
}

// Tetrahedral: from the cell's first corner to its last, along the axes in order of falling fraction.
vec4 lut_3d(vec4 c, uint at) {
  vec3 f;
  uvec3 cell = locate(c.rgb, at, f);
  uint size = uint(parameter(at));
  uvec3 stride = 3 * uvec3(1, size, size * size);
  float most = max(f.r, max(f.g, f.b)), least = min(f.r, min(f.g, f.b));
  float middle = max(min(f.r, f.g), min(max(f.r, f.g), f.b));

  uint first = at + LUT_HEADER + cell.r * stride.r + cell.g * stride.g + cell.b * stride.b;
  uint last = first + stride.r + stride.g + stride.b;
  uint second = first + (f.r == most ? stride.r : f.g == most ? stride.g : stride.b);
  uint third = last - (f.b == least ? stride.b : f.g == least ? stride.g : stride.r);
  return vec4((1 - most) * parameter3(first) + (most - middle) * parameter3(second) +
                  (middle - least) * parameter3(third) + least * parameter3(last),
              c.a);
}

#endif
