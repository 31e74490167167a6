#version 460
// Asks the device what Vulkan does not tell: how many elements of a fragment each lane holds, and whether f16
// subnormals survive conversion and the tensor cores. One subgroup.
#include "packed.glsl"

layout(local_size_x_id = 13) in;
layout(push_constant) uniform Values { float subnormal; };
layout(binding = 0) writeonly buffer Answers {
  uint a_halves, b_halves;
  float products[2];  // for f16: FRAGMENT_K * subnormal each, if all is well
};

void main() {
  FactorPair pair = pair_of(packHalf2x16(vec2(subnormal, 1)));
  FragmentA a = FragmentA(pair.x);
  FragmentB b = FragmentB(pair.x);
  FragmentC from_a = coopMatMulAdd(a, FragmentB(pair.y), FragmentC(0));
  FragmentC from_b = coopMatMulAdd(FragmentA(pair.y), b, FragmentC(0));
  if (gl_SubgroupInvocationID != 0) return;
  a_halves = a.length();
  b_halves = b.length();
  products[0] = from_a[0];
  products[1] = from_b[0];
}
