// Scales linear light. The parameters are the three gains, and whether 1 is white. The gains then fade out towards it.

vec4 auto_white(vec4 c, uint at) {
  vec3 gains = parameter3(at);
  if (parameter(at + 3) == 0) return vec4(c.rgb * gains, c.a);
  float whiteness = clamp(2 * min(c.r, min(c.g, c.b)) - 1, 0, 1);
  return vec4(to_unit(c.rgb * (gains + (1 - gains) * whiteness * whiteness)), c.a);
}
