#version 460
// Adds the slices of each product into C, in order, with a thread for each entry.
#include "element.glsl"
#include "grid.glsl"

layout(local_size_x = 128) in;
layout(push_constant) uniform Slices {
  uint entries;  // of one product
  uint products, slices;
  bool keep;  // whether C already holds the sum over an earlier part of K
};
layout(binding = 0) readonly buffer Partials { Sum partials[]; };
layout(binding = 1) buffer C { Sum c[]; };

void main() {
  uint at = group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  if (at >= entries * products) return;
  uint first = at / entries * slices * entries + at % entries;
  Sum sum = Sum(0);
  for (uint slice = 0; slice < slices; slice++) sum += partials[first + slice * entries];
  c[at] = keep ? c[at] + sum : sum;
}
