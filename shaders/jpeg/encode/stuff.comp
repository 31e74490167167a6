// Puts a zero after each 0xff, so that it is not taken for a marker. An invocation has 16 bytes. Like join.comp, it
// runs once to count and once to write.
#version 460
#define SUM uint
#include "../prefix.glsl"
#include "../frame.glsl"
#include "bits.glsl"

layout(binding = 0) readonly buffer Stream { uvec4 stream[]; };  // Zeros follow the last byte.
layout(binding = 1) buffer Totals { uint totals[]; };

#ifdef WRITES
layout(binding = 2) buffer Stuffed { uint stuffed[]; };  // Zeros at first.

uint first_word;

void store_word(uint index, uint word) { atomicOr(stuffed[first_word + index], swap_bytes(word)); }
#else
void store_word(uint index, uint word) {}
#endif

uint byte_of(uvec4 words, uint i) { return words[i / 4] >> 24 - i % 4 * 8 & 0xff; }

void main() {
  uint index = gl_GlobalInvocationID.x, added = 0, total;
  uvec4 words = 16 * index < count ? stream[index] : uvec4(0);
  UNROLL(i, 16) added += uint(byte_of(words, i) == 0xff);
  uint added_before = sum_before(added, total);

#ifdef WRITES
  if (16 * index >= count) return;
  uint first_byte = 16 * index + totals[gl_WorkGroupID.x] + added_before;
  first_word = first_byte / 4;
  position = first_byte % 4 * 8;
  UNROLL(i, 16) {
    bool is_stuffed = byte_of(words, i) == 0xff;
    put_bits(is_stuffed ? 0xff00 : byte_of(words, i), is_stuffed ? 16 : 8);
  }
  flush_bits();
#else
  if (gl_LocalInvocationIndex == 0) totals[gl_WorkGroupID.x] = total;
#endif
}
