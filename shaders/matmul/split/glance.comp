#version 460
// Guesses each line's peak from a few of its values, with a thread for each line, and clears the rest of the ranges.
//
// That spares a pass over both operands. Should a value prove too large for the guess, pack.comp says so.
#include "common/unroll.glsl"
#include "range.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Product { uint m, n, k; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };

const uint SAMPLES = 32;
const uint HEADROOM = 2 << 23;  // a factor of 4, as bits

void main() {
  uint line = gl_GlobalInvocationID.x, peak = 0;
  if (line == 0) {
    verdict = SAFE;
    outgrown = 0;
    summaries[0] = summaries[1] = Summary(0, 0, 0, 0);
  }
  if (line < m) {
    UNROLL(i, SAMPLES) peak = max(peak, magnitude_bits(a[line * k + i * (k - 1) / (SAMPLES - 1)]));
  } else if (line < m + n) {
    UNROLL(i, SAMPLES) peak = max(peak, magnitude_bits(b[i * (k - 1) / (SAMPLES - 1) * n + line - m]));
  }
  if (line < m + n) lines[line] = Line(peak == 0 ? 0 : min(peak + HEADROOM, 0x7fffffffu), 0, 0);
}
