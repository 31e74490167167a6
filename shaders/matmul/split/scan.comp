#version 460
// Finds the largest magnitude in each line of one operand.
//
// A workgroup is 4 rows of 32 threads, and takes REPEATS steps along the lines: across for A, down for B.
#include "matrix.glsl"
#include "range.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(constant_id = 0) const bool IS_B = false;
layout(constant_id = 1) const bool ALIGNED = true;
layout(constant_id = 2) const uint REPEATS = 8;

layout(push_constant) uniform Operand {
  uvec2 size;
  uint first_line;
};
MATRIX_INPUT(source, 1, ALIGNED)

const uint WIDTH = 4 * gl_WorkGroupSize.x, HEIGHT = gl_WorkGroupSize.y;
shared uint peaks[WIDTH];

void main() {
  uint thread = gl_LocalInvocationIndex;
  peaks[thread] = 0;
  barrier();

  // Chosen a component at a time: Mesa miscompiles a choice between vectors on a specialisation constant.
  uvec2 stride = uvec2(IS_B ? HEIGHT : 0, IS_B ? 0 : WIDTH);
  uvec2 corner = gl_WorkGroupID.yx * (uvec2(HEIGHT, WIDTH) + (REPEATS - 1) * stride);
  uvec2 own = gl_LocalInvocationID.yx * uvec2(1, 4);
  uvec4 peak = uvec4(0);
  UNROLL(i, REPEATS) {
    uvec2 at = corner + own + i * stride;
    peak = max(peak, floatBitsToUint(source(at.x, at.y, size)) & 0x7fffffffu);
  }
  if (IS_B) {
    UNROLL(i, 4) atomicMax(peaks[own.y + i], peak[i]);
  } else {
    atomicMax(peaks[own.x], max(max(peak.x, peak.y), max(peak.z, peak.w)));
  }
  barrier();

  // Lines past the edge read as zero, so they are never written.
  if (peaks[thread] != 0) atomicMax(lines[first_line + (IS_B ? corner.y : corner.x) + thread].peak, peaks[thread]);
}
