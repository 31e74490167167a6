// Lays another picture over this one, in linear light. The parameters are its opacity, and then whole numbers: its
// origin and its size. The data has two words for each of its pixels: 16-bit colours through the sRGB curve, and
// straight alpha.

vec4 overlay(vec4 c, uint at) {
  uvec2 within = position - table_pair(at + 1), size = table_pair(at + 3);
  if (any(greaterThanEqual(within, size))) return c;
  uvec2 words = table_pair(data_of(at) + 2 * (within.y * size.x + within.x));
  vec4 over = vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y));
  float front = over.a * parameter(at), back = c.a * (1 - front);
  if (front == 0) return c;
  return vec4((srgb_to_linear(over.rgb) * front + c.rgb * back) / (front + back), front + back);
}
