// A cubic Hermite curve. The parameters are the number of knots, and then each one's x, y and slope.

float along_curve(float x, uint at) {
  uint knot = at + 1;
  for (uint i = 1; i + 1 < uint(parameter(at)); i++) knot += x >= parameter(at + 1 + 3 * i) ? 3 : 0;
  vec3 from = parameter3(knot), to = parameter3(knot + 3);
  float width = to.x - from.x, t = clamp((x - from.x) / width, 0, 1);
  return from.y + (to.y - from.y) * t * t * (3 - 2 * t) + width * t * (1 - t) * (from.z * (1 - t) - to.z * t);
}

vec4 curve(vec4 c, uint at) {
  vec3 x = to_unit(c.rgb);
  return vec4(along_curve(x.r, at), along_curve(x.g, at), along_curve(x.b, at), c.a);
}
