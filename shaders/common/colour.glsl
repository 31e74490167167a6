// The sRGB curves, and a power that is defined everywhere.
#ifndef GPUC_COLOUR
#define GPUC_COLOUR

// GLSL leaves pow undefined for a negative base, and some drivers are wrong at zero. This gives 0 for both.
vec3 power(vec3 base, vec3 exponent) {
  return mix(vec3(0), pow(max(base, 1e-30), exponent), greaterThan(base, vec3(0)));
}

// Both curves go on beyond 0..1: straight below, and as a power above.
vec3 srgb_to_linear(vec3 e) {
  return mix(e / 12.92, pow((max(e, 0.04) + 0.055) / 1.055, vec3(2.4)), greaterThan(e, vec3(0.04045)));
}

vec3 linear_to_srgb(vec3 c) {
  return mix(c * 12.92, 1.055 * pow(max(c, 0.003), vec3(1 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}

// Unlike clamp, this turns NaN into 0 on every driver.
vec4 to_unit(vec4 v) { return mix(vec4(0), min(v, 1), greaterThan(v, vec4(0))); }
vec3 to_unit(vec3 v) { return to_unit(vec4(v, 0)).rgb; }

#endif
