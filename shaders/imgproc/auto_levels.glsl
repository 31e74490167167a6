// The parameters are the value that becomes black, the gain, and whether to clip at white.

vec4 auto_levels(vec4 c, uint at) {
  vec3 stretched = (c.rgb - parameter(at)) * parameter(at + 1);
  return vec4(parameter(at + 2) != 0 ? to_unit(stretched) : max(stretched, 0), c.a);
}
