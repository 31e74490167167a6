#version 460
// Guesses each line's peak from 32 of its values, and clears the rest of the ranges.
//
// That spares a pass over both operands; should a value prove too large for the guess, pack.comp says so. A workgroup
// has a line for each x, and each y looks at a run of values in it.
#include "common/unroll.glsl"
#include "range.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
layout(push_constant) uniform Product { uint m, n, k; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };

const uint RUN = 4, RUNS = gl_WorkGroupSize.y;
const uint HEADROOM = 2 << 23;  // a factor of 4, as bits
shared uint peaks[RUNS][gl_WorkGroupSize.x];

void main() {
  uvec2 own = gl_LocalInvocationID.xy;
  uint line = gl_GlobalInvocationID.x, peak = 0;
  uint first = k / RUNS * own.y;
  if (line < m) {
    UNROLL(i, RUN) peak = max(peak, magnitude_bits(a[line * k + min(first + i, k - 1)]));
  } else if (line < m + n) {
    UNROLL(i, RUN) peak = max(peak, magnitude_bits(b[min(first + i, k - 1) * n + line - m]));
  }
  peaks[own.y][own.x] = peak;
  barrier();
  if (own.y != 0 || line >= m + n) return;
  UNROLL(run, RUNS) peak = max(peak, peaks[run][own.x]);
  lines[line] = Line(peak == 0 ? 0 : min(peak + HEADROOM, 0x7fffffffu), 0, 0);
  if (line != 0) return;
  verdict = SAFE;
  outgrown = 0;
  summaries[0] = summaries[1] = Summary(0, 0, 0, 0);
}
