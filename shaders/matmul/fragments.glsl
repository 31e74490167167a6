// Cooperative matrices: fragments of A, B and C that a subgroup holds in its registers, and multiplies on tensor cores.
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_shader_subgroup_basic : require

#if defined(I8)
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#define Factor int8_t
#define Total int
#elif defined(BF16)
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#define Factor bfloat16_t
#define Total float
#else
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Factor float16_t
#define Total float
#endif

layout(constant_id = 10) const uint FRAGMENT_M = 16;
layout(constant_id = 11) const uint FRAGMENT_N = 16;
layout(constant_id = 12) const uint FRAGMENT_K = 16;
layout(constant_id = 13) const uint LANES = 32;

#define FragmentA coopmat<Factor, gl_ScopeSubgroup, FRAGMENT_M, FRAGMENT_K, gl_MatrixUseA>
#define FragmentB coopmat<Factor, gl_ScopeSubgroup, FRAGMENT_K, FRAGMENT_N, gl_MatrixUseB>
#define FragmentC coopmat<Total, gl_ScopeSubgroup, FRAGMENT_M, FRAGMENT_N, gl_MatrixUseAccumulator>
