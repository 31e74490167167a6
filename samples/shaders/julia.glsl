// A Julia set whose constant circles the edge of the Mandelbrot set. Drag to choose the constant yourself.

vec3 escape_colour(vec2 z, vec2 c) {
  const float MOST = 200.0;
  float nearest = 9.0, iterations = 0.0;
  for (; iterations < MOST && dot(z, z) < 256.0; iterations++) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    nearest = min(nearest, length(z));
  }
  if (iterations == MOST) return vec3(0.9, 0.25, 0.12) * nearest;
  float level = sqrt(max(iterations + 3.0 - log2(log2(dot(z, z))), 0.0));  // Smooth across the whole numbers of iterations.
  return smoothstep(1.0, 5.0, level) * (0.55 + 0.45 * cos(0.75 * level + vec3(1.2, 2.0, 2.9))) + vec3(0.01, 0.02, 0.07);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  float angle = 2.55 + 0.05 * iTime;
  vec2 c = 0.512 * vec2(cos(angle), sin(angle)) - 0.25 * vec2(cos(2.0 * angle), sin(2.0 * angle));
  if (iMouse.z > 0.0) c = 1.2 * (2.0 * iMouse.xy - iResolution.xy) / iResolution.y - vec2(0.5, 0);

  vec3 sum = vec3(0);
  for (int corner = 0; corner < 4; corner++) {
    vec2 at = pixel + vec2(corner % 2, corner / 2) * 0.5 - 0.25;
    sum += escape_colour(1.1 * (2.0 * at - iResolution.xy) / iResolution.y, c);
  }
  colour = vec4(sum / 4.0, 1);
}
