// Each invocation adds one dot of one pendulum to the accumulation buffer, `sums`; see src/pendulum/drawing.hpp.
// The push constants start with the fields of Viewport there.
#version 460
#include "state.glsl"

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer States { State states[]; };
layout(binding = 1) buffer Accumulation { uint sums[]; };

layout(push_constant) uniform Viewport {
  vec2 pivot;
  float scale;
  float bob_radius;
  uvec2 size;
  uint dots;
  uint ensemble;
  uint first;  // Where in the ensemble these states start.
  uint count;
};

// Each arm gets ARM_SHARE of a pendulum's dots, and the bob gets the rest.
const float TAU = 6.2831853, ARM_SHARE = 0.375, WEIGHT_PER_DOT = 60;

vec2 downwards(float angle) { return vec2(sin(angle), cos(angle)); }

// The golden-ratio sequence: any run of consecutive numbers is spread evenly over 0..1.
float golden(uint number) { return float((number * 2654435769u) >> 8) / 16777216; }

vec2 arm(real angle, real length) {
  return scale * float(length) * downwards(TAU * float(fract(angle / TAU + 0.5) - 0.5));
}

uvec3 colour_at(float position) {
  vec3 hue = max(1 - abs(2.4 * position - 0.2 - vec3(0, 1, 2)), 0) + 0.08;
  return uvec3(WEIGHT_PER_DOT * hue / (hue.r + hue.g + hue.b) + 0.5);
}

void main() {
  uint index = gl_GlobalInvocationID.x / dots, dot_index = gl_GlobalInvocationID.x % dots;
  if (index >= count) return;
  vec2 upper = arm(states[index].motion.x, states[index].lengths.x),
       lower = arm(states[index].motion.y, states[index].lengths.y);
  float along = (float(dot_index) + golden(first + index)) / float(dots) / ARM_SHARE;
  vec2 at = pivot + upper * min(along, 1) + lower * clamp(along - 1, 0, 1);
  if (along > 2) {
    float around = golden(((first + index) * dots + dot_index) * 7u);
    at += bob_radius * sqrt((along - 2) / (1 / ARM_SHARE - 2)) * downwards(TAU * (around - 0.5));
  }
  if (!all(greaterThanEqual(at, vec2(0))) || !all(lessThan(at, vec2(size)))) return;

  uint pixel = 3 * (uint(at.y) * size.x + uint(at.x));
  uvec3 colour = colour_at((float(first + index) + 0.5) / float(ensemble));
  atomicAdd(sums[pixel], colour.r);
  atomicAdd(sums[pixel + 1], colour.g);
  atomicAdd(sums[pixel + 2], colour.b);
}
