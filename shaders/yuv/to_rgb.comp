// Planar YUV to RGB or grey, with chroma interpolated linearly.
#version 460
#include "frame.glsl"

// A sample, shifted up to fill 16 bits.
int filled_sample(uint index) { return min(input_sample(index), (1 << frame.bits) - 1) << (16 - frame.bits); }

// The two chroma samples around a pixel, and the weight of the second, in quarters.
uvec3 chroma_for(Axis axis, int pixel) {
  if (axis.is_halved == 0) return uvec3(pixel, pixel, 0);
  int field = pixel & (axis.fields - 1), quarters = 2 * (pixel >> (axis.fields - 1)) - 1 + axis.is_cosited;
  int count = chroma_count(axis);
  return uvec3(in_field(axis, quarters >> 2, field, count), in_field(axis, (quarters >> 2) + 1, field, count),
               quarters & 3);
}

int chroma_at(uint plane, uvec3 columns, uvec3 rows) {
  ivec2 across = ivec2(4 - columns.z, columns.z), down = ivec2(4 - rows.z, rows.z);
  int sum = 8;
  for (uint i = 0; i < 4; i++)
    sum +=
        down[i / 2] * across[i % 2] * filled_sample(plane + rows[i / 2] * chroma_count(frame.across) + columns[i % 2]);
  return sum >> 4;
}

uint result_sample(uint index) {
  uint pixel = index / frame.channels, width = frame.across.pixels;
  ivec3 yuv = ivec3(filled_sample(pixel), 1 << 15, 1 << 15);
  if (frame.channels == 3) {
    uvec3 columns = chroma_for(frame.across, int(pixel % width)), rows = chroma_for(frame.down, int(pixel / width));
    uint blue_at = width * frame.down.pixels, red_at = blue_at + chroma_count(frame.across) * chroma_count(frame.down);
    yuv.yz = ivec2(chroma_at(blue_at, columns, rows), chroma_at(red_at, columns, rows));
  }
  return transformed(index % frame.channels, yuv, (1 << STORED_BITS) - 1);
}
