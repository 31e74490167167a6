// Darkens linear light by the square of the distance from the centre. The parameter is the loss at a corner, in stops.

vec4 vignette(vec4 c, uint at) {
  vec2 offset = (2 * vec2(position) + 1) / vec2(pass.picture_size) - 1;
  return vec4(c.rgb * exp2(-parameter(at) * dot(offset, offset) / 2), c.a);
}
