#version 460
// Stores one operand of f16 or bf16 in the form that packed.glsl describes. A workgroup takes a block of it.
#include "packed.glsl"

#define CHUNK_WORDS 4
#define MORE_PUSH_CONSTANTS uint steps, a_tiles, b_tiles;
#include "../chunks.glsl"

layout(local_size_x = 128) in;
const uint PARTS = 1, ROWS = 64, COLUMNS = 64;
#include "pack_block.glsl"

void main() {
  uvec2 corner = gl_WorkGroupID.yx * uvec2(ROWS, COLUMNS);
  UNROLL(pass, PASSES) {
    uvec2 own = own_octet(pass), at = corner + own;
    if (IS_B) {
      halves[own.x * STRIDE + own.y / 8] = b_chunk(at.x, at.y);
    } else {
      halves[own.x * STRIDE + own.y / 8] = a_chunk(at.x, at.y);
    }
  }
  barrier();
  pack_block(corner, gl_WorkGroupID.z * (IS_B ? b_tiles : a_tiles), steps);
}
