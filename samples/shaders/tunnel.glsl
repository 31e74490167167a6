// A flight down a winding tunnel of neon rings, each one drawn where perspective puts it.

vec2 path(float depth) { return vec2(sin(0.31 * depth), 0.7 * cos(0.23 * depth)); }

void mainImage(out vec4 colour, in vec2 pixel) {
  const float RINGS = 28.0, SPACING = 0.45;
  vec2 screen = (2.0 * pixel - iResolution.xy) / iResolution.y;
  float flown = 2.5 * iTime;
  vec3 light = vec3(0.004, 0.002, 0.012);
  for (float i = 1.0; i <= RINGS; i++) {
    float ring = floor(flown / SPACING) + i, ahead = ring * SPACING - flown;
    vec2 p = screen * ahead * 0.7 + path(flown) - path(ring * SPACING);

    // The distance to a hexagon, which twists from ring to ring.
    float corner = mod(atan(p.y, p.x) + 0.09 * ring, 1.0471976) - 0.5235988;
    float gap = abs(length(p) * cos(corner) - 1.2), width = 0.012 + 1.2 * ahead / iResolution.y;

    vec3 hue = 0.5 + 0.5 * cos(0.22 * ring + vec3(0, 2.1, 4.2));
    float fade = 1.0 - ahead / (RINGS * SPACING);
    light += hue * hue * fade * fade * fade * (2.0 * exp(-gap * gap / (width * width)) + 0.12 * exp(-9.0 * gap));
  }
  colour = vec4(pow(1.0 - exp(-light), vec3(1.0 / 2.2)), 1);
}
