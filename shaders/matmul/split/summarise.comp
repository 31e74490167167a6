#version 460
// Reduces the lines of both operands to their summaries, with a thread for each line.
#include "range.glsl"

layout(local_size_x = 128) in;
layout(push_constant) uniform Product { uint m, n; };

void main() {
  if (gl_GlobalInvocationID.x >= m + n) return;
  Line line = lines[gl_GlobalInvocationID.x];
  if (line.peak == 0) return;
  uint operand = gl_GlobalInvocationID.x < m ? 0 : 1;
  atomicMax(summaries[operand].peak, line.peak);
  atomicMax(summaries[operand].inverted_peak, ~line.peak);
  atomicMax(summaries[operand].cost, line.cost);
  if (line.lossy > 0) atomicMax(summaries[operand].lossy_cost, line.cost);
}
