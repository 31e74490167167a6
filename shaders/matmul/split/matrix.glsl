// Dense row-major f32 matrices of any shape, read four values at a time.
#ifndef GPUC_MATRIX
#define GPUC_MATRIX
#include "common/unroll.glsl"

// Declares a buffer, and `vec4 name(row, column, size)` to read it. `column` is a multiple of 4.
// `size` is (rows, columns).
// Whatever lies outside the matrix reads as zero. `aligned` says that rows are whole vec4s, so one load will do.
#define MATRIX_INPUT(name, slot, aligned)                                                \
  layout(binding = slot) readonly buffer name##_scalars { float name##_scalar[]; };      \
  layout(binding = slot) readonly buffer name##_quads { vec4 name##_quad[]; };           \
  vec4 name(uint row, uint column, uvec2 size) {                                         \
    vec4 quad = vec4(0);                                                                 \
    uint at = row * size.y + column;                                                     \
    if (aligned) {                                                                       \
      if (row < size.x && column < size.y) quad = name##_quad[at / 4];                   \
    } else {                                                                             \
      UNROLL(i, 4) if (row < size.x && column + i < size.y) quad[i] = name##_scalar[at + i]; \
    }                                                                                    \
    return quad;                                                                         \
  }

#endif
