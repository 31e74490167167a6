#version 460
// Multiplies the operands' residues on tensor cores, and stores those of C as bytes:
// [modulus][padded row][padded column].
#include "../fragments.glsl"
#include "moduli.glsl"
#include "../operands.glsl"
#include "../fragment_tile.glsl"
#include "../int8/multiply.glsl"

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  multiply_tile(corner, gl_WorkGroupID.z);

  uint layer = first_modulus + gl_WorkGroupID.z;
  Modulus modulus = table[layer];
  UNROLL(i, DOWN) UNROLL(j, ACROSS) {
    uvec2 at = place_of(corner, i, j);
    uint first = spill(sums[i * ACROSS + j]);
    UNROLL(pass, (C_FRAGMENT + 4 * LANES - 1) / (4 * LANES)) {
      uint element = 4 * (pass * LANES + gl_SubgroupInvocationID);
      if (element >= C_FRAGMENT) break;
      ivec4 values;
      UNROLL(next, 4) values[next] = spilled[first + element + next];
      uint row = layer * a_lines + at.x + element / FRAGMENT_N;
      c[(row * b_lines + at.y + element % FRAGMENT_N) / 4] = int(residue_bytes(values, modulus));
    }
  }
}
