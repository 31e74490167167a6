// Byte stuffing: puts a zero after each 0xff, so that it is not taken for a marker. An invocation has 16 bytes. Like
// join.comp, it runs once to count and once to write.
#version 460
#define SUM uint
#include "common/prefix.glsl"
#include "row.glsl"
#include "bits.glsl"

layout(binding = 1) readonly buffer Stream { uvec4 stream[]; };  // Zeros follow the last byte.
layout(binding = 2) buffer Totals { uint totals[]; };

#ifdef WRITES
layout(binding = 3) buffer Stuffed { uint stuffed[]; };  // Zeros at first.

uint first_word;

// If there is too little room, the host sees that from the totals, and tries again.
void store_word(uint index, uint word) {
  if (first_word + index < row.stuffed_words) atomicOr(stuffed[row.stuffed_at + first_word + index], swap_bytes(word));
}
#else
void store_word(uint index, uint word) {}
#endif

uint byte_of(uvec4 words, uint i) { return words[i / 4] >> 24 - i % 4 * 8 & 0xff; }

void main() {
  load_row();
  uint index = item_invocation(GROUP_SIZE), added = 0, total;
  uvec4 words = 16 * index < row.stream_bytes ? stream[row.stream_at + index] : uvec4(0);
  UNROLL(i, 16) added += uint(byte_of(words, i) == 0xff);
  uint added_before = sum_before(added, total);

#ifdef WRITES
  if (16 * index >= row.stream_bytes) return;
  uint first_byte = 16 * index + totals[row.zero_totals_at + item_group] + added_before;
  first_word = first_byte / 4;
  position = first_byte % 4 * 8;
  UNROLL(i, 16) {
    bool is_stuffed = byte_of(words, i) == 0xff;
    put_bits(is_stuffed ? 0xff00 : byte_of(words, i), is_stuffed ? 16 : 8);
  }
  flush_bits();
#else
  if (gl_LocalInvocationIndex == 0) totals[row.zero_totals_at + item_group] = total;
#endif
}
