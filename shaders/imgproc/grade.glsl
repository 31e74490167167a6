// Exposure, white balance, brightness, contrast and saturation; docs/imgproc.md has the formulas.
// It takes linear light. It gives sRGB-encoded values, or linear ones if only the gains apply.
#include "step.glsl"

vec4 grade(vec4 pixel, uint at) {
  vec3 gains = parameter3(at), luminance = parameter3(at + 3);
  float exponent = parameter(at + 6), slope = parameter(at + 7), saturation = parameter(at + 8);
  bool clips = parameter(at + 9) != 0, shapes_tones = parameter(at + 10) != 0;

  vec3 c = pixel.rgb * gains;
  if (clips) c = to_unit(c);
  if (!shapes_tones) return vec4(c, pixel.a);

  if (exponent != 1) c = power(c, vec3(exponent));
  vec3 e = linear_to_srgb(c);
  if (slope != 1) {
    // Measured from the nearer end, since 2e - 1 would round the deepest shadows away.
    vec3 gap = min(e, 1 - e);
    vec3 bent = gap / (1 + (slope - 1) * (1 - 2 * gap));
    e = mix(1 - bent, bent, lessThan(e, vec3(0.5)));
  }
  if (saturation != 1) {
    float grey = linear_to_srgb(vec3(dot(srgb_to_linear(e), luminance))).x;
    e = grey + (e - grey) * saturation;
  }
  return vec4(to_unit(e), pixel.a);
}
