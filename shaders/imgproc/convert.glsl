// The steps that the planner puts between operations. Their CPU paths are in src/image/conversions.cpp.
#ifndef GPUC_CONVERT
#define GPUC_CONVERT
#include "step.glsl"

vec4 decode_srgb(vec4 c, uint at) { return vec4(srgb_to_linear(c.rgb), c.a); }
vec4 encode_srgb(vec4 c, uint at) { return vec4(linear_to_srgb(c.rgb), c.a); }
vec4 premultiply(vec4 c, uint at) { return vec4(c.rgb * c.a, c.a); }
vec4 unpremultiply(vec4 c, uint at) { return unpremultiplied(c); }
vec4 clip(vec4 c, uint at) { return to_unit(c); }
vec4 clip_alpha(vec4 c, uint at) { return vec4(c.rgb, to_unit(c).a); }
vec4 flatten(vec4 c, uint at) { return vec4(mix(parameter3(at), c.rgb, to_unit(c).a), 1); }

// The parameters are a 3x3 matrix, row by row.
vec4 transform(vec4 c, uint at) {
  return vec4(dot(parameter3(at), c.rgb), dot(parameter3(at + 3), c.rgb), dot(parameter3(at + 6), c.rgb), c.a);
}

// A profile's curve is ICC's seven parameters, a table's size, and that table. With no table, the parameters apply.
const uint CURVE_HEADER = 8;

struct Curve {
  float g, a, b, c, d, e, f;
  uint size, entries;
};

Curve curve_at(uint at) {
  return Curve(parameter(at), parameter(at + 1), parameter(at + 2), parameter(at + 3), parameter(at + 4),
               parameter(at + 5), parameter(at + 6), uint(parameter(at + 7)), at + CURVE_HEADER);
}

float evaluate(Curve k, float x) {
  if (k.size == 0) return x >= k.d ? power(vec3(k.a * x + k.b), vec3(k.g)).x + k.e : k.c * x + k.f;
  float place = x * float(k.size - 1);
  uint below = min(uint(place), k.size - 2);
  return mix(parameter(k.entries + below), parameter(k.entries + below + 1), place - float(below));
}

float invert(Curve k, float y) {
  if (k.size == 0) {
    if (y > evaluate(k, k.d)) return (power(vec3(y - k.e), vec3(1 / k.g)).x - k.b) / k.a;
    return k.c > 0 ? min((y - k.f) / k.c, k.d) : 0;
  }
  uint below = 0, above = k.size - 1;
  while (above - below > 1) {
    uint middle = (below + above) / 2;
    if (parameter(k.entries + middle) < y) below = middle;
    else above = middle;
  }
  float from = parameter(k.entries + below), rise = parameter(k.entries + above) - from;
  return (float(below) + (rise > 0 ? clamp((y - from) / rise, 0, 1) : 0)) / float(k.size - 1);
}

vec4 through_curves(vec4 c, uint at, bool inverse) {
  c.rgb = to_unit(c.rgb);
  [[unroll]] for (uint channel = 0; channel < 3; channel++) {
    Curve curve = curve_at(at);
    c[channel] = inverse ? invert(curve, c[channel]) : evaluate(curve, c[channel]);
    at = curve.entries + curve.size;
  }
  return c;
}

vec4 decode_profile(vec4 c, uint at) { return through_curves(c, at, false); }
vec4 encode_profile(vec4 c, uint at) { return through_curves(c, at, true); }

#endif
