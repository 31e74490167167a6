// Fills what lies around the picture. The parameters are a colour with its alpha, and then whole numbers: the picture's
// origin and its size.

vec4 pad(vec4 c, uint at) {
  uvec2 within = position - table_pair(at + 4);
  return all(lessThan(within, table_pair(at + 6))) ? c : vec4(parameter3(at), parameter(at + 3));
}
