// From high dynamic range to standard. src/image/hdr.cpp explains these, and has their CPU paths.
#ifndef GPUC_HDR
#define GPUC_HDR
#include "step.glsl"

vec4 display_light(vec4 c, uint at) {
  float luminance = dot(parameter3(at), c.rgb);
  return vec4(c.rgb * parameter(at + 3) * power(vec3(luminance), vec3(parameter(at + 4))), c.a);
}

vec4 tone_map(vec4 c, uint at) {
  float knee = parameter(at), lift = parameter(at + 1);
  float brightest = max(max(c.r, c.g), max(c.b, knee));
  float over = (brightest - knee) / (1 - knee);
  float mapped = knee + (1 - knee) * over * (1 + over * lift) / (1 + over);
  return vec4(to_unit(c.rgb * (min(mapped, 1) / brightest)), c.a);
}

#endif
