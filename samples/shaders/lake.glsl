// A mountain lake at sunset, with hot-air balloons: smooth skies, deep shadows and strong colours to try a grade on.
// The upper part is painted from back to front; the lower part is the same painting, mirrored in ripples.
#include "common/colour.glsl"
#include "common/random.glsl"

const float SHORE = 0.34;
const vec2 SUN = vec2(0.63, 0.56);

float lattice(ivec2 at) { return uniform_random(hash(uint(at.x)) + uint(at.y)); }

float noise(vec2 p) {
  ivec2 cell = ivec2(floor(p));
  vec2 f = smoothstep(0, 1, fract(p));
  return mix(mix(lattice(cell), lattice(cell + ivec2(1, 0)), f.x), mix(lattice(cell + ivec2(0, 1)), lattice(cell + 1), f.x), f.y);
}

float fractal(vec2 p) {
  float sum = 0;
  for (float weight = 0.5; weight > 0.01; weight *= 0.5, p = p * 2.07 + 13) sum += weight * noise(p);
  return sum;
}

// 1 inside an edge and 0 outside, given the distance outside it.
float coverage(float outside) { return clamp(0.5 - outside * iResolution.y, 0, 1); }

vec3 sky(vec2 p) {
  float from_sun = distance(p, SUN);
  vec3 c = mix(vec3(0.95, 0.42, 0.14), vec3(0.30, 0.33, 0.52), smoothstep(0.42, 0.76, p.y));
  c = mix(c, vec3(0.04, 0.13, 0.40), smoothstep(0.66, 1.05, p.y));
  c += vec3(1.0, 0.55, 0.2) * (0.7 * exp(-9 * from_sun) + 2 * coverage(from_sun - 0.03));
  float cloud = smoothstep(0.52, 0.78, fractal(p * vec2(3, 13) + vec2(4 + 0.03 * iTime, 0))) * smoothstep(0.55, 0.72, p.y);
  return mix(c, mix(vec3(1.0, 0.62, 0.42), vec3(0.50, 0.36, 0.46), smoothstep(0.1, 0.6, from_sun)), 0.85 * cloud);
}

vec3 add_ridges(vec3 c, vec2 p) {
  for (float ridge = 0; ridge < 4; ridge++) {
    float near = ridge / 3, valley = 0.55 + 1.6 * abs(p.x - SUN.x);
    float top = SHORE + mix(0.30, 0.055, near) * valley * (0.25 + fractal(vec2(p.x * (3 + ridge) + 7 * ridge, ridge)));
    if (ridge == 3) top += 0.012 * abs(fract(p.x * 70) - 0.5) * (1 + 2 * noise(vec2(p.x * 40, 0)));
    vec3 rock = mix(vec3(0.26, 0.17, 0.27), vec3(0.008, 0.030, 0.016), sqrt(near)) * (0.7 + 0.6 * fractal(p * 38));
    float mist = (1 - near) * 0.5 * exp(-11 * (p.y - SHORE)) + 0.35 * (1 - near) * exp(-6 * distance(p, SUN));
    c = mix(c, mix(rock, vec3(0.85, 0.45, 0.28), mist), coverage(p.y - top));
  }
  return c;
}

vec3 add_balloon(vec3 c, vec2 p, vec2 centre, float radius, vec3 stripe, vec3 other) {
  vec2 q = (p - centre - vec2(0, 0.004 * sin(iTime + 9 * centre.x))) / radius;
  float half_width = q.y > -0.55 ? sqrt(max(1 - q.y * q.y, 1e-4)) : 0.835 + 0.8 * (q.y + 0.55);
  float outside = q.y > -0.55 ? length(q) - 1 : max(0.78 * (abs(q.x) - half_width), -1.36 - q.y);
  float around = asin(clamp(q.x / max(half_width, 0.01), -1, 1));
  vec3 cloth = mix(stripe, other, smoothstep(-0.25, 0.25, sin(around * 7 + 1.57)));
  float light = 0.5 + 0.42 * sin(around) * sign(SUN.x - centre.x) + 0.12 * q.y;
  vec2 basket = abs(q - vec2(0, -1.62)) - vec2(0.11, 0.09), ropes = abs(vec2(abs(q.x), q.y) - vec2(0.11, -1.45)) - vec2(0.004, 0.1);
  c = mix(c, vec3(0.03, 0.015, 0.008), coverage(min(max(basket.x, basket.y), max(ropes.x, ropes.y)) * radius));
  return mix(c, cloth * light, coverage(outside * radius));
}

vec3 above_water(vec2 p) {
  vec3 c = add_ridges(sky(p), p);
  c = add_balloon(c, p, vec2(0.47, 0.70), 0.026, vec3(0.05, 0.55, 0.15), vec3(0.9, 0.85, 0.6));
  c = add_balloon(c, p, vec2(0.83, 0.80), 0.052, vec3(0.03, 0.22, 0.85), vec3(0.9, 0.9, 0.9));
  return add_balloon(c, p, vec2(0.24, 0.73), 0.105, vec3(0.85, 0.04, 0.03), vec3(1.0, 0.68, 0.05));
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 p = pixel / iResolution.y - vec2((iResolution.x / iResolution.y - 1) / 2, 0);
  float depth = max(SHORE - p.y, 0), ripple = fractal(vec2((p.x - 0.5) * 2, 4.5) / (depth + 0.12) + vec2(0, 0.3 * iTime)) - 0.5;
  vec3 c = above_water(depth == 0 ? p : vec2(p.x, SHORE + 1.55 * depth) + ripple * depth * vec2(0.22, 0.42));
  if (depth > 0) c = mix(c * vec3(0.62, 0.70, 0.78), vec3(0.01, 0.05, 0.09), 1.5 * depth);
  colour = vec4(linear_to_srgb(to_unit(c)), 1);
}
