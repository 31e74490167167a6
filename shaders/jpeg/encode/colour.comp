// From dense grey or RGB to planes, with libjpeg's rounding and its way of padding. An invocation makes one word of
// each chroma plane, and the luma under it.
#version 460
#include "../frame.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(constant_id = 0) const uint CHANNELS = 3;
layout(constant_id = 1) const uint ACROSS = 2;
layout(constant_id = 2) const uint DOWN = 2;

layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) writeonly buffer Planes { uint planes[]; };

uvec3 ycbcr_at(uvec2 at) {
  at = min(at, size - 1);
  uint first = (at.y * size.x + at.x) * CHANNELS, shift = first % 4 * 8, word = pixels[first / 4] >> shift;
  if (CHANNELS == 1) return uvec3(word & 0xff);
  word |= pixels[(first + 2) / 4] << 1 << 31 - shift;
  ivec3 rgb = ivec3(word, word >> 8, word >> 16) & 0xff;
  return uvec3(ivec3(19595, -11059, 32768) * rgb.r + ivec3(38470, -21709, -27439) * rgb.g +
               ivec3(7471, 32768, -5329) * rgb.b + ivec3(0x8000, 0x807fff, 0x807fff) >> 16);
}

void main() {
  uvec2 at = gl_GlobalInvocationID.xy * uvec2(4, 1);
  if (any(greaterThanEqual(at, 8 * mcus))) return;
  uint source_row = min(at.y, (size.y - 1) / DOWN);

  uint luma[2][2] = {{0, 0}, {0, 0}};
  uvec2 chroma = uvec2(0);
  UNROLL(i, 4) {
    uvec2 sum = uvec2(ACROSS == 1 ? 0 : DOWN - 1 + i % 2);
    UNROLL(y, DOWN) UNROLL(j, ACROSS) {
      uint x = i * ACROSS + j;
      uvec3 ycbcr = ycbcr_at(uvec2(at.x * ACROSS + x, source_row * DOWN + y));
      luma[y][x / 4] |= ycbcr.x << x % 4 * 8;
      sum += ycbcr.yz;
    }
    chroma |= sum / (ACROSS * DOWN) << 8 * i;
  }

  UNROLL(y, DOWN) UNROLL(j, ACROSS) {
    planes[sample_index(0, uvec2(at.x * ACROSS, at.y * DOWN + y)) / 4 + j] = at.y == source_row ? luma[y][j] : luma[DOWN - 1][j];
  }
  if (CHANNELS == 3) UNROLL(i, 2) planes[sample_index(1 + i, at) / 4] = chroma[i];
}
