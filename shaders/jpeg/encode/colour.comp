// From dense grey or RGB to planes, with libjpeg's rounding and its way of padding. An invocation makes one word of
// each chroma plane, and the luma under it.
#version 460
#include "row.glsl"

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;
layout(constant_id = 0) const uint CHANNELS = 3;
layout(constant_id = 1) const uint ACROSS = 2;
layout(constant_id = 2) const uint DOWN = 2;

layout(binding = 1) readonly buffer Pixels { uint pixels[]; };
layout(binding = 2) writeonly buffer Planes { uint planes[]; };  // planes_at counts pairs of these.

uvec3 ycbcr_at(uvec2 at) {
  at = min(at, size - 1);
  uint first = (at.y * size.x + at.x) * CHANNELS, shift = first % 4 * 8,
       word = pixels[row.pixels_at + first / 4] >> shift;
  if (CHANNELS == 1) return uvec3(word & 0xff);
  word |= pixels[row.pixels_at + (first + 2) / 4] << 1 << 31 - shift;
  ivec3 rgb = ivec3(word, word >> 8, word >> 16) & 0xff;
  return uvec3(ivec3(19595, -11059, 32768) * rgb.r + ivec3(38470, -21709, -27439) * rgb.g +
               ivec3(7471, 32768, -5329) * rgb.b + ivec3(0x8000, 0x807fff, 0x807fff) >> 16);
}

void main() {
  load_row();
  uint index = item_invocation(GROUP_SIZE), words_across = 2 * mcus.x;
  uvec2 at = uvec2(index % words_across * 4, index / words_across);
  if (at.y >= 8 * mcus.y) return;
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
    planes[2 * row.planes_at + sample_index(0, uvec2(at.x * ACROSS, at.y * DOWN + y)) / 4 + j] =
        at.y == source_row ? luma[y][j] : luma[DOWN - 1][j];
  }
  if (CHANNELS == 3) UNROLL(i, 2) planes[2 * row.planes_at + sample_index(1 + i, at) / 4] = chroma[i];
}
