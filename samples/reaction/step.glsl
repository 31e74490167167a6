// Gray and Scott's reaction-diffusion, as a buffer that reads its own last frame. Red holds the chemical that is fed
// in, and green the one that consumes it. The mouse adds more of the second.
//
//   gpuc view image.glsl --buffer-a step.glsl --channel0 a,repeat

const float FEED = 0.0545, KILL = 0.062;
const vec2 DIFFUSION = vec2(1.0, 0.5);

vec2 amounts(vec2 pixel) { return texture(iChannel0, pixel / iResolution.xy).rg; }

vec2 laplacian(vec2 p) {
  vec2 sides = amounts(p + vec2(1, 0)) + amounts(p - vec2(1, 0)) + amounts(p + vec2(0, 1)) + amounts(p - vec2(0, 1));
  vec2 corners = amounts(p + vec2(1, 1)) + amounts(p - vec2(1, 1)) + amounts(p + vec2(1, -1)) + amounts(p - vec2(1, -1));
  return 0.2 * sides + 0.05 * corners - amounts(p);
}

// Small squares, in rows that are each shifted along.
bool is_seed(ivec2 cell) { return (cell.x + cell.y / 23 * 11) % 29 < 5 && (cell.y + 14) % 23 < 5; }

void mainImage(out vec4 state, in vec2 pixel) {
  if (iFrame == 0) {
    state = vec4(1, is_seed(ivec2(pixel)), 0, 1);
    return;
  }
  vec2 now = amounts(pixel);
  float reacted = now.r * now.g * now.g;
  now += DIFFUSION * laplacian(pixel) + vec2(FEED * (1.0 - now.r) - reacted, reacted - (FEED + KILL) * now.g);
  if (iMouse.z > 0.0 && distance(pixel, iMouse.xy) < 3.0) now.g = 0.5;
  state = vec4(now, 0, 1);
}
