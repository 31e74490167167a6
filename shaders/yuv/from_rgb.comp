// RGB or grey to planar YUV, with chroma low-pass filtered.
#version 460
#include "frame.glsl"

// A pixel, with its samples shifted up to fill 16 bits.
ivec3 filled_pixel(uint pixel) {
  uint first = pixel * frame.channels, step = frame.channels / 3;
  return ivec3(input_sample(first), input_sample(first + step), input_sample(first + 2 * step)) << (16 - STORED_BITS);
}

// In eighths, for a tap from -2 to 2.
int weight_of(Axis axis, int tap) {
  if (axis.is_halved == 0) return tap == 0 ? 8 : 0;
  if (axis.is_cosited != 0) return tap == 0 ? 6 : abs(tap) == 1 ? 2 : -1;
  return tap == 0 || tap == 1 ? 5 : tap == -2 ? 0 : -1;
}

uint pixel_for(Axis axis, int chroma, int tap) {
  int middle = chroma >> (axis.fields - 1) << axis.is_halved;
  return in_field(axis, middle + tap, chroma & (axis.fields - 1), axis.pixels);
}

uint result_sample(uint index) {
  int most = (1 << frame.bits) - 1;
  uint pixels = frame.across.pixels * frame.down.pixels;
  if (index < pixels) return transformed(0, filled_pixel(index), most);

  uint width = chroma_count(frame.across), plane_size = width * chroma_count(frame.down);
  uint within = (index - pixels) % plane_size;
  ivec3 sum = ivec3(32);
  for (int y = -2; y <= 2; y++) {
    uint row = pixel_for(frame.down, int(within / width), y) * frame.across.pixels;
    for (int x = -2; x <= 2; x++) {
      int weight = weight_of(frame.down, y) * weight_of(frame.across, x);
      if (weight != 0) sum += weight * filled_pixel(row + pixel_for(frame.across, int(within % width), x));
    }
  }
  return transformed(1 + (index - pixels) / plane_size, sum >> 6, most);
}
