// Shows what step.glsl computes, as a relief that is lit from the top left.

float height(vec2 pixel) { return texture(iChannel0, pixel / iResolution.xy).g; }

void mainImage(out vec4 colour, in vec2 pixel) {
  float slope = height(pixel + vec2(1, -1)) - height(pixel - vec2(1, -1));
  vec3 tint = mix(vec3(0.03, 0.10, 0.20), vec3(1.0, 0.55, 0.35), smoothstep(0.08, 0.34, height(pixel)));
  colour = vec4(tint * (1.0 + 1.6 * slope), 1);
}
