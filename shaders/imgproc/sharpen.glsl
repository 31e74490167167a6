// Unsharp mask: pushes the original pixel, which is the second input, away from the blurred one. Both come
// premultiplied; alpha stays as it was.
#include "step.glsl"

vec4 sharpen(vec4 blurred, uint at) {
  vec4 c = unpremultiplied(second_pixel());
  return vec4(c.rgb + parameter(at) * (c.rgb - unpremultiplied(blurred).rgb), c.a);
}
