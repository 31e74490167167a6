// A counted loop that the compiler unrolls, so that the arrays it indexes can live in registers.
#ifndef GPUC_UNROLL
#define GPUC_UNROLL
#extension GL_EXT_control_flow_attributes : require

#define UNROLL(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

#endif
