// Northern lights over a ridge: a winding ribbon in the sky, summed through layers of height.
#include "common/random.glsl"

float lattice(vec2 at) { return uniform_random(hash(uint(int(at.x))) + uint(int(at.y))); }

float noise(vec2 p) {
  vec2 cell = floor(p), f = smoothstep(0.0, 1.0, fract(p));
  return mix(mix(lattice(cell), lattice(cell + vec2(1, 0)), f.x), mix(lattice(cell + vec2(0, 1)), lattice(cell + 1.0), f.x), f.y);
}

float ribbon(vec2 ground) {
  float across = 0.9 * ground.x + 0.75 * ground.y + 2.6 * noise(0.6 * ground + 0.12 * iTime) + 0.4 * noise(2.5 * ground - 0.2 * iTime);
  float off_centre = fract(across / 3.5) - 0.5;
  return exp(-260.0 * off_centre * off_centre) * (0.35 + noise(vec2(14.0 * (ground.x - ground.y) + iTime, 0)));
}

void mainImage(out vec4 colour, in vec2 pixel) {
  const float LAYERS = 40.0;
  vec2 p = (pixel - vec2(iResolution.x / 2.0, 0)) / iResolution.y;
  vec3 c = mix(vec3(0.012, 0.035, 0.06), vec3(0.001, 0.002, 0.012), p.y);
  c += 0.6 * pow(lattice(pixel), 1200.0);

  float jitter = lattice(pixel + 7.0);
  for (float layer = 0.0; layer < LAYERS; layer++) {
    float height = (layer + jitter) / LAYERS;
    vec3 glow = mix(vec3(0.08, 1.0, 0.35), vec3(0.9, 0.12, 1.0), smoothstep(0.15, 0.8, height)) * exp(-3.0 * height);
    c += glow * ribbon(vec2(p.x, 0.9) * (1.0 + 0.9 * height) / (p.y + 0.12)) * 4.5 / LAYERS * smoothstep(0.0, 0.35, p.y);
  }

  float ridge = 0.05 + 0.16 * noise(vec2(3.0 * p.x, 3)) + 0.05 * noise(vec2(11.0 * p.x, 5)) + 0.012 * noise(vec2(45.0 * p.x, 8));
  c = mix(c, vec3(0.001, 0.004, 0.006), clamp((ridge - p.y) * iResolution.y, 0.0, 1.0));
  colour = vec4(pow(1.0 - exp(-c), vec3(1.0 / 2.2)), 1);
}
