// A ray-marched temple: a mirror ball among pillars, with soft shadows. Drag to walk round it.

const vec3 SUN = normalize(vec3(-0.7, 0.55, 0.45));

float ball(vec3 p) { return length(p - vec3(0, 1.25 + 0.15 * sin(iTime), 0)) - 0.85; }

float disc(vec3 p, float radius, float middle, float half_height) {
  return max(length(p.xz) - radius, abs(p.y - middle) - half_height);
}

// One pillar is modelled, and space is folded so that there are seven.
float stone(vec3 p) {
  const float SECTOR = 6.2831853 / 7.0;
  float around = mod(atan(p.z, p.x), SECTOR) - SECTOR / 2.0;
  vec3 q = vec3(length(p.xz) * cos(around) - 2.6, p.y, length(p.xz) * sin(around));
  float shaft = disc(q, 0.2 + 0.008 * cos(12.0 * atan(q.z, q.x)), 1.4, 1.4);
  float ends = min(disc(q, 0.3, 0.2, 0.1), disc(q, 0.3, 2.72, 0.08));
  float ring = max(abs(length(p.xz) - 2.6) - 0.3, abs(p.y - 2.95) - 0.15);
  return min(min(shaft, ends), min(ring, disc(p, 3.3, 0.0, 0.12)));
}

float scene(vec3 p) { return min(min(ball(p), stone(p)), p.y); }

vec3 normal_at(vec3 p) {
  const vec2 e = vec2(0.002, 0);
  return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

float march(vec3 from, vec3 towards) {
  float travelled = 0.02;
  for (int i = 0; i < 120 && travelled < 60.0; i++) {
    float gap = scene(from + travelled * towards);
    if (gap < 0.0005 * travelled) break;
    travelled += gap;
  }
  return travelled;
}

// The nearer a ray to the sun comes to anything, the deeper in the penumbra it starts.
float sunlight(vec3 p) {
  float light = 1.0, travelled = 0.04;
  for (int i = 0; i < 64 && travelled < 7.0 && light > 0.0; i++) {
    float gap = scene(p + travelled * SUN);
    light = min(light, 20.0 * gap / travelled);
    travelled += clamp(gap, 0.03, 0.3);
  }
  return smoothstep(0.0, 1.0, light);
}

vec3 sky(vec3 towards) {
  vec3 blue = mix(vec3(0.85, 0.68, 0.52), vec3(0.08, 0.26, 0.70), sqrt(clamp(2.2 * towards.y, 0.0, 1.0)));
  return blue + vec3(4, 3, 2) * pow(max(dot(towards, SUN), 0.0), 120.0);
}

vec3 shade(vec3 p, vec3 normal) {
  float tile = mod(floor(p.x * 1.25) + floor(p.z * 1.25), 2.0);
  vec3 paint = p.y < 0.05 ? vec3(0.62, 0.36, 0.17) : p.y < 0.14 ? mix(vec3(0.04, 0.2, 0.24), vec3(0.75), tile) : vec3(0.8, 0.72, 0.6);
  float open = 0.35 + 0.65 * clamp(scene(p + 0.3 * normal) / 0.3, 0.0, 1.0);
  vec3 ambient = mix(vec3(0.30, 0.19, 0.12), vec3(0.16, 0.24, 0.42), 0.5 + 0.5 * normal.y);
  return paint * (vec3(1.5, 1.2, 0.85) * max(dot(normal, SUN), 0.0) * sunlight(p) + ambient * open);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  float turn = 2.55 + 0.15 * iTime + 6.0 * iMouse.x / iResolution.x;
  vec3 from = vec3(7.5 * cos(turn), 2.0, 7.5 * sin(turn)), ahead = normalize(vec3(0, 1.25, 0) - from);
  vec3 right = normalize(cross(ahead, vec3(0, 1, 0)));
  vec2 screen = (pixel - iResolution.xy / 2.0) / iResolution.y;
  vec3 towards = normalize(1.35 * ahead + screen.x * right + screen.y * cross(right, ahead)), tint = vec3(1), c;

  for (int bounce = 0; bounce < 2; bounce++) {
    float travelled = march(from, towards);
    from += travelled * towards;
    c = sky(towards);
    if (travelled >= 60.0) break;
    vec3 normal = normal_at(from);
    if (ball(from) > 0.01) {
      c = mix(c, shade(from, normal), exp(-0.0012 * travelled * travelled));
      break;
    }
    towards = reflect(towards, normal);
    tint = vec3(1.0, 0.72, 0.35);
  }
  colour = vec4(pow(c * tint, vec3(1.0 / 2.2)), 1);
}
