// Rain falling on a picture under water. Try it with: --channel0 samples/lake.png
#include "common/random.glsl"

// The slope of the water, from the ring that each nearby drop spreads.
vec2 slope_at(vec2 p) {
  vec2 slope = vec2(0);
  for (int i = 0; i < 25; i++) {
    vec2 cell = floor(p) + vec2(i % 5, i / 5) - 2.0;
    uint seed = hash(hash(uint(int(cell.x))) + uint(int(cell.y)));
    float clock = 0.3 * iTime + uniform_random(seed), age = fract(clock);
    seed += 2u * uint(int(floor(clock))) + 1u;
    vec2 away = p - cell - vec2(uniform_random(seed), uniform_random(seed + 1u));
    float behind = 1.7 * age - length(away);
    slope += away / max(length(away), 0.05) * sin(24.0 * behind) * exp(-30.0 * behind * behind) * (1.0 - age) * (1.0 - age);
  }
  return slope;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 slope = slope_at(2.5 * pixel / iResolution.y);
  vec2 uv = (pixel / iResolution.xy - 0.5) * 0.94 + 0.5 + 0.012 * slope;
  vec3 tiles = mix(vec3(0.7, 0.9, 0.95), vec3(0.05, 0.45, 0.65), smoothstep(0.0, 0.25, min(abs(sin(32.0 * uv.x)), abs(sin(20.0 * uv.y)))));
  vec3 under = iChannelResolution[0].x > 1.0 ? texture(iChannel0, uv).rgb : tiles;
  colour = vec4(under + 0.12 * dot(slope, vec2(-0.6, 0.8)), 1);
}
