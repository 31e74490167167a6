// Packs a block of one operand from shared memory, where its PARTS lie one after another, each ROWS x COLUMNS.
// The kernel sets those three, and includes packed.glsl.
layout(constant_id = 0) const bool IS_B = false;
layout(constant_id = 2) const uint TILE_FRAGMENTS = 8;

layout(binding = 2) writeonly buffer Packed { uvec4 packed_octets[]; };

const uint STRIDE = COLUMNS / 8 + 1;  // the spare octet keeps a fragment's rows in distinct banks
shared uvec4 halves[PARTS * ROWS * STRIDE];

const uint PASSES = ROWS * COLUMNS / 8 / gl_WorkGroupSize.x;

// The row and first column in the block of the eight values that a thread fetches in one of its PASSES.
uvec2 own_octet(uint pass) {
  uint octet = gl_LocalInvocationID.x + pass * gl_WorkGroupSize.x;
  return uvec2(octet / (COLUMNS / 8), octet % (COLUMNS / 8) * 8);
}

#define PACK(SIDE, from, slot)                                                                                \
  Fragment##SIDE fragment;                                                                                    \
  coopMatLoad(fragment, halves, from, STRIDE, gl_CooperativeMatrixLayoutRowMajor);                            \
  UNROLL(octet, SIDE##_OCTETS) {                                                                              \
    uvec4 words = uvec4(0);                                                                                   \
    UNROLL(i, 4) {                                                                                            \
      uint element = octet * 8 + i * 2;                                                                       \
      if (element < SIDE##_HALVES) words[i] = word_of(FactorPair(fragment[element], fragment[element + 1]));  \
    }                                                                                                         \
    packed_octets[((slot) * SIDE##_OCTETS + octet) * LANES + gl_SubgroupInvocationID].SIDE##_ORDER = words;   \
  }

// `corner` is where the block lies in its matrix, which starts at the tile numbered `first_tile`.
void pack_block(uvec2 corner, uint first_tile, uint steps) {
  uvec2 shape = uvec2(IS_B ? FRAGMENT_K : FRAGMENT_M, IS_B ? FRAGMENT_N : FRAGMENT_K);
  uvec2 count = uvec2(ROWS, COLUMNS) / shape;
  for (uint index = gl_SubgroupID; index < count.x * count.y; index += gl_WorkGroupSize.x / LANES) {
    uvec2 own = uvec2(index / count.y, index % count.y), at = corner / shape + own;
    uint line = IS_B ? at.y : at.x, step = IS_B ? at.x : at.y;
    uint slot = ((first_tile + line / TILE_FRAGMENTS) * steps + step) * TILE_FRAGMENTS + line % TILE_FRAGMENTS;
    UNROLL(part, PARTS) {
      uint from = (part * ROWS + own.x * shape.x) * STRIDE + own.y * shape.y / 8;
      if (IS_B) {
        PACK(B, from, slot * PARTS + part)
      } else {
        PACK(A, from, slot * PARTS + part)
      }
    }
  }
}
