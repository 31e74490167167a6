#version 460
// C = A B on tensor cores, from operands that pack.comp has packed.
#include "../fragments.glsl"
#include "layout.glsl"
#define MORE_PUSH_CONSTANTS LAYOUT_CONSTANTS
#include "../operands.glsl"
#include "../fragment_tile.glsl"
#include "multiply.glsl"

void main() {
  if (is_spare(uvec2(ROWS, COLUMNS))) return;
  uvec2 corner = own_corner(uvec2(ROWS, COLUMNS));
  multiply_tile(corner, gl_WorkGroupID.z);
  store_tile(corner);
}
