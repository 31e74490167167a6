// Scales linear light by a gain from a bilateral grid. The parameters are the weights of luminance, the grid's cells
// across, down and in tone, and then the gains at their corners, in stops: by row, then column, then tone.

vec4 shadows(vec4 c, uint at) {
  vec3 cells = parameter3(at + 3);
  float tone = linear_to_srgb(to_unit(vec3(dot(c.rgb, parameter3(at))))).x;
  vec3 place = vec3((vec2(position) + 0.5) / vec2(pass.picture_size), tone) * cells;
  vec3 cell = min(floor(place), cells - 1), t = place - cell;
  uint across = uint(cells.z) + 1, down = across * (uint(cells.x) + 1);
  uvec4 corners =
      at + 6 + uint(cell.x) * across + uint(cell.y) * down + uint(cell.z) + uvec4(0, across, down, across + down);
  vec4 stops;
  [[unroll]] for (uint i = 0; i < 4; i++) stops[i] = mix(parameter(corners[i]), parameter(corners[i] + 1), t.z);
  float gain = exp2(mix(mix(stops[0], stops[1], t.x), mix(stops[2], stops[3], t.x), t.y));
  vec3 bounded = to_unit(c.rgb);
  float peak = max(bounded.r, max(bounded.g, bounded.b));
  return vec4(c.rgb * gain / (gain > 1 ? sqrt(1 + (gain * gain - 1) * peak * peak) : 1 + (gain - 1) * peak), c.a);
}
