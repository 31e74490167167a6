// Stained glass: the cells around drifting points, with lead between them and a lamp moving behind.
#include "common/random.glsl"

vec3 random_of(vec2 cell) {
  uint seed = 3u * hash(hash(uint(int(cell.x))) + uint(int(cell.y)));
  return vec3(uniform_random(seed), uniform_random(seed + 1u), uniform_random(seed + 2u));
}

vec2 point_of(vec2 cell) { return cell + 0.5 + 0.4 * sin(0.5 * iTime + 6.2831853 * random_of(cell).xy); }

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 p = 5.0 * (pixel - iResolution.xy / 2.0) / iResolution.y, own = floor(p);
  for (int i = 0; i < 9; i++) {
    vec2 cell = floor(p) + vec2(i % 3, i / 3) - 1.0;
    if (distance(p, point_of(cell)) < distance(p, point_of(own))) own = cell;
  }

  // The nearest of the lines that run midway between this point and a neighbour.
  float edge = 9.0;
  for (int i = 0; i < 25; i++) {
    vec2 mine = point_of(own), other = point_of(own + vec2(i % 5, i / 5) - 2.0);
    if (i != 12) edge = min(edge, dot((mine + other) / 2.0 - p, normalize(other - mine)));
  }

  vec3 tint = 0.52 + 0.48 * cos(4.2 * random_of(own).z + vec3(2.3, 3.9, 5.3));
  float lamp = 0.4 + 1.6 * exp(-0.5 * distance(p, vec2(2.5 * sin(0.4 * iTime), cos(0.3 * iTime))));
  vec3 glass = tint * tint * lamp * (0.25 + 2.0 * edge);
  float blur = 5.0 / iResolution.y;
  colour = vec4(sqrt(mix(vec3(0.004), glass, smoothstep(0.035 - blur, 0.035 + blur, edge))), 1);
}
