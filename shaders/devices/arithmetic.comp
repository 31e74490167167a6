#version 460
// Multiply-adds and nothing else, to measure the peak rate of the two-component type PAIR. Each thread runs CHAINS
// independent chains, so that no instruction waits for the one before.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#include "common/random.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint CHAINS = 8;
layout(constant_id = 1) const uint UNROLLED = 8;
layout(push_constant) uniform Work { uint iterations; };
layout(binding = 0) writeonly buffer Sink { float sink[]; };

PAIR random_pair(uint salt) {
  uint seed = gl_GlobalInvocationID.x * 64 + salt * 2;
  return PAIR(vec2(uniform_random(seed), uniform_random(seed + 1)));
}

// Stays within 1.5 of zero, and never converges. It reads one register: with three, their banks would set the rate.
PAIR next(PAIR value) { return fma(value, value, PAIR(-1.5)); }

void main() {
  PAIR chains[CHAINS];
  [[unroll]] for (uint i = 0; i < CHAINS; i++) chains[i] = random_pair(i);
  [[dont_unroll]] for (uint iteration = 0; iteration < iterations; iteration++) {
    [[unroll]] for (uint i = 0; i < CHAINS * UNROLLED; i++) chains[i % CHAINS] = next(chains[i % CHAINS]);
  }
  [[unroll]] for (uint i = 1; i < CHAINS; i++) chains[0] += chains[i];
  sink[gl_GlobalInvocationID.x % sink.length()] = float(chains[0].x + chains[0].y);
}
