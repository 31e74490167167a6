// Cooperative-matrix fragments, and their packed form.
//
// Which lane holds which element is the driver's secret, but it is the same in every kernel. So a packed fragment is
// simply each lane's elements in turn, eight halves to a uvec4, and unpacking it is a plain 16-byte load.
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(constant_id = 10) const uint FRAGMENT_M = 16;
layout(constant_id = 11) const uint FRAGMENT_N = 16;
layout(constant_id = 12) const uint FRAGMENT_K = 16;
layout(constant_id = 13) const uint LANES = 32;
layout(constant_id = 14) const uint A_HALVES = 8;  // in each lane; a multiple of 2
layout(constant_id = 15) const uint B_HALVES = 8;

const uint A_OCTETS = (A_HALVES + 7) / 8;
const uint B_OCTETS = (B_HALVES + 7) / 8;
const uint HIGH = 0, LOW = 1, PARTS = 2;

#define FragmentA coopmat<float16_t, gl_ScopeSubgroup, FRAGMENT_M, FRAGMENT_K, gl_MatrixUseA>
#define FragmentB coopmat<float16_t, gl_ScopeSubgroup, FRAGMENT_K, FRAGMENT_N, gl_MatrixUseB>
#define FragmentC coopmat<float, gl_ScopeSubgroup, FRAGMENT_M, FRAGMENT_N, gl_MatrixUseAccumulator>
