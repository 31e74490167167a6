// The buffers of C = A B, all dense and row-major: A is m x k, and B is k x n.
//
// The grid's z counts the products of a batch, times the slices that K is cut into (split-K). To a kernel each is a
// product of its own, `depth` deep, with a C of its own; gather.comp adds slices up.
//
// In these kernels, `d` is an index along K. A tile is the part of C that a workgroup owns, and a slab is the part of
// A or B that it needs for a few steps along K. Pairs are (row, column). docs/matmul.md describes the rungs.
#include "element.glsl"
#include "common/unroll.glsl"
#include "grid.glsl"

layout(constant_id = 20) const bool K_ALIGNED = false;  // each row of A starts a vector
layout(constant_id = 21) const bool N_ALIGNED = false;  // and each of B and C

layout(push_constant) uniform Product {
  uint m, n, k;
  uint slices, slice_depth;
  uint a_step;  // from one product's A to the next; 0 if they share it
#ifdef MORE_PUSH_CONSTANTS
  MORE_PUSH_CONSTANTS
#endif
};
layout(binding = 0) readonly buffer A { Word a_words[]; };
layout(binding = 0) readonly buffer AVectors { StoredVector a_vectors[]; };
layout(binding = 1) readonly buffer B { Word b_words[]; };
layout(binding = 1) readonly buffer BVectors { StoredVector b_vectors[]; };
layout(binding = 2) writeonly buffer C { Sum c[]; };
layout(binding = 2) writeonly buffer CVectors { Vector c_vectors[]; };

uint slice_start = gl_WorkGroupID.z % slices * slice_depth;
uint depth = min(slice_depth, k - slice_start);
uint a_first = gl_WorkGroupID.z / slices * a_step + slice_start;
uint b_first = (gl_WorkGroupID.z / slices * k + slice_start) * n;
uint c_first = gl_WorkGroupID.z * m * n;

// Outside the matrices, elements read as zero and stores do nothing.
Sum a(uint row, uint d) {
  uint at = a_first + row * k + d;
  return row < m && d < depth ? widen(a_words[at / PER_WORD], at) : Sum(0);
}

Sum b(uint d, uint column) {
  uint at = b_first + d * n + column;
  return d < depth && column < n ? widen(b_words[at / PER_WORD], at) : Sum(0);
}

void store(uint row, uint column, Sum value) {
  if (row < m && column < n) c[c_first + row * n + column] = value;
}

// `tile` is the size of one. A spare workgroup has no tile, and a corner is the first row and column of a tile in C.
uvec2 tile_counts(uvec2 tile) { return (uvec2(m, n) + tile - 1) / tile; }
bool is_spare(uvec2 tile) { return group_number() >= tile_counts(tile).x * tile_counts(tile).y; }
uvec2 own_corner(uvec2 tile) { return own_tile(tile_counts(tile)) * tile; }
