// For --grid-from: gives a pass the workgroup counts that a kernel left. Counts past the device's limits could hang it,
// so those stop the chain instead.
#version 460
#include "control.glsl"

layout(push_constant) uniform Counts {
  uvec3 limits;
  uint pass;
  uint first_word;
  uint axes;  // Any others are 1.
};

void main() {
  if (state != RUNNING) return;
  uvec3 counts = uvec3(1);
  for (uint i = 0; i < axes; i++) counts[i] = words[first_word + i];
  if (any(greaterThan(counts, limits))) {
    refused_pass = pass;
    refused_grid = uvec4(counts, 0);
    stop(GRID_TOO_LARGE);
  } else {
    grids[pass] = uvec4(counts, 0);
  }
}
