// From planes to dense grey or RGB, with libjpeg's triangle filter for chroma and its rounding. An invocation makes
// four pixels, which are whole words, and may run on into the next row.
#version 460
#include "row.glsl"

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;
layout(constant_id = 0) const uint CHANNELS = 3;
layout(constant_id = 1) const uint ACROSS = 2;
layout(constant_id = 2) const uint DOWN = 2;

layout(binding = 1) readonly buffer Planes { uint planes[]; };  // planes_at counts pairs of these.
layout(binding = 2) writeonly buffer Pixels { uint pixels[]; };

uint sample_at(uint component, uvec2 at) {
  uint index = sample_index(component, at);
  return bitfieldExtract(planes[2 * row.planes_at + index / 4], int(index % 4 * 8), 8);
}

// Blue in the low half and red in the high one, so that both are filtered at once.
uint chroma_at(uint x, uint y) { return sample_at(1, uvec2(x, y)) | sample_at(2, uvec2(x, y)) << 16; }

ivec2 upsampled(uvec2 at) {
  const uvec2 factors = uvec2(ACROSS, DOWN);
  uvec2 near = at / factors, last = (size - 1) / factors;
  uvec2 far = uvec2(clamp(ivec2(near + at % 2 * 2) - 1, ivec2(0), ivec2(last)));
  uint both = chroma_at(near.x, near.y);
  if (ACROSS == 2 && last.x >= 2) {
    both = 3 * both + chroma_at(far.x, near.y);
    if (DOWN == 1) {
      both = both + 0x10001 * (1 + at.x % 2) >> 2;
    } else {
      both = 3 * both + 3 * chroma_at(near.x, far.y) + chroma_at(far.x, far.y) + 0x10001 * (8 - at.x % 2) >> 4;
    }
  }
  return ivec2(both & 0xff, both >> 16 & 0xff) - 128;
}

uint pixel_at(uvec2 at) {
  int luma = int(sample_at(0, at));
  if (CHANNELS == 1) return luma;
  ivec2 chroma = upsampled(at);
  ivec3 rgb =
      clamp(luma + (ivec3(0, -22554, 116130) * chroma.x + ivec3(91881, -46802, 0) * chroma.y + 0x8000 >> 16), 0, 255);
  return rgb.r | rgb.g << 8 | rgb.b << 16;
}

void main() {
  load_row();
  uint quad = item_invocation(GROUP_SIZE);
  uvec2 at = uvec2(4 * quad % size.x, 4 * quad / size.x);
  if (at.y >= size.y) return;
  uvec4 four;
  UNROLL(i, 4) {
    four[i] = pixel_at(at);
    at = at.x + 1 < size.x ? at + uvec2(1, 0) : uvec2(0, min(at.y + 1, size.y - 1));
  }
  if (CHANNELS == 1) {
    pixels[row.pixels_at + quad] = four.x | four.y << 8 | four.z << 16 | four.w << 24;
  } else {
    UNROLL(i, 3) pixels[row.pixels_at + 3 * quad + i] = four[i] >> 8 * i | four[i + 1] << 24 - 8 * i;
  }
}
