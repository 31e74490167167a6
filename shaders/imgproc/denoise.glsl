// Non-local means, over patches of 3x3. The parameter turns a patch's sum of squared differences into a distance.
#include "gather.glsl"

const int SEARCH_RADIUS = 4;
const float FULL_WEIGHT_DISTANCE = 0.5;
const vec2 LIMITS = vec2(3, 9);  // The distances at which a patch stops counting, for luma and for chroma.

uvec3 input_rows_around(int y) { return uvec3(input_row(y - 1), input_row(y), input_row(y + 1)); }

mat3x4 patch_column(uvec3 rows, int x) {
  uvec3 at = rows + input_column(x);
  return mat3x4(inputs[at[0]], inputs[at[1]], inputs[at[2]]);
}

float squared_difference(mat3x4 one, mat3x4 other) {
  mat3 d = mat3(one - other);
  return dot(d[0], d[0]) + dot(d[1], d[1]) + dot(d[2], d[2]);
}

vec4 denoise(uint at) {
  ivec2 p = ivec2(position);
  uvec3 rows = input_rows_around(p.y);
  mat3x4 own[3] = {patch_column(rows, p.x - 1), patch_column(rows, p.x), patch_column(rows, p.x + 1)};
  float scale = parameter(at);
  vec4 for_luma = vec4(0), for_chroma = vec4(0);
  [[dont_unroll]] for (int dy = -SEARCH_RADIUS; dy <= SEARCH_RADIUS; dy++) {
    rows = input_rows_around(p.y + dy);
    // The patch slides along the row, so each step reads one new column.
    mat3x4 left = patch_column(rows, p.x - SEARCH_RADIUS - 1), middle = patch_column(rows, p.x - SEARCH_RADIUS);
    for (int dx = -SEARCH_RADIUS; dx <= SEARCH_RADIUS; dx++) {
      mat3x4 right = patch_column(rows, p.x + dx + 1);
      float sum =
          squared_difference(own[0], left) + squared_difference(own[1], middle) + squared_difference(own[2], right);
      vec2 nearness = to_unit(vec3((LIMITS - scale * sum) / (LIMITS - FULL_WEIGHT_DISTANCE), 0)).xy;
      vec2 weights = middle[1].a * (nearness * nearness) * (nearness * nearness);
      for_luma += weights.x * vec4(middle[1].rgb, 1);
      for_chroma += weights.y * vec4(middle[1].rgb, 1);
      left = middle;
      middle = right;
    }
  }
  if (!(for_luma.a > 1e-6)) return own[1][1];
  vec3 luma = for_luma.rgb / for_luma.a, chroma = for_chroma.rgb / for_chroma.a;
  return vec4(chroma + dot(luma - chroma, vec3(1.0 / 3)), own[1][1].a);
}
