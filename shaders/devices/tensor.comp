#version 460
// Cooperative-matrix products and nothing else, to measure the tensor cores' peak rate.
#include "matmul/fragments.glsl"
#extension GL_EXT_control_flow_attributes : require
#include "common/random.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint CHAINS = 8;
layout(push_constant) uniform Work { uint iterations; };
layout(binding = 0) writeonly buffer Sink { float sink[]; };

float centred_random(uint salt) { return uniform_random(gl_GlobalInvocationID.x * 64 + salt) - 0.5; }

void main() {
  FragmentA a = FragmentA(0);
  FragmentB b = FragmentB(0);
  FragmentC chains[CHAINS];
  [[unroll]] for (uint i = 0; i < a.length(); i++) a[i] = float16_t(centred_random(i));
  [[unroll]] for (uint i = 0; i < b.length(); i++) b[i] = float16_t(centred_random(32 + i));
  [[unroll]] for (uint i = 0; i < CHAINS; i++) chains[i] = FragmentC(float(i));
  [[dont_unroll]] for (uint iteration = 0; iteration < iterations; iteration++) {
    [[unroll]] for (uint i = 0; i < CHAINS; i++) chains[i] = coopMatMulAdd(a, b, chains[i]);
  }
  [[unroll]] for (uint i = 1; i < CHAINS; i++) chains[0] += chains[i];
  float total = 0;
  [[unroll]] for (uint i = 0; i < chains[0].length(); i++) total += chains[0][i];
  sink[gl_GlobalInvocationID.x % sink.length()] = total;
}
