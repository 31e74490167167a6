#version 460
// Nothing but arithmetic, in f32 or f64, to find how the device's rates for the two compare.
#include "../element.glsl"
#include "common/unroll.glsl"

layout(local_size_x = 128) in;
layout(push_constant) uniform Work { uint iterations; };
layout(binding = 0) writeonly buffer Sink { Sum sink; };

void main() {
  Sum x = Sum(gl_GlobalInvocationID.x), factor = Sum(1) / Sum(iterations + 1), y = factor;
  for (uint i = 0; i < iterations; i++) {
    UNROLL(j, 16) {
      x = fma(x, factor, y);
      y = fma(y, factor, factor);
    }
  }
  if (x < 0) sink = x;  // It never is, but the compiler cannot drop the work.
}
