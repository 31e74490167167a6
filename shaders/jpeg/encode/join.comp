// Joins the coded blocks into one stream, an invocation to each in scan order. It runs twice: first only to total each
// workgroup's bits, and then, once those totals are summed, to write.
#version 460
#define SUM uint
#include "common/prefix.glsl"
#include "dc.glsl"
#include "bits.glsl"

layout(binding = 2) buffer Totals { uint totals[]; };

#ifdef WRITES
layout(binding = 3) readonly buffer Coded { uint coded_words[]; };
layout(binding = 4) buffer Stream { uint stream[]; };  // Zeros at first. stream_at counts fours of these.

void store_word(uint index, uint word) { atomicOr(stream[4 * row.stream_at + index], word); }
#else
void store_word(uint index, uint word) {}
#endif

void main() {
  load_row();
  uint index = min(item_invocation(GROUP_SIZE), blocks - 1), total;
  bool in_range = item_invocation(GROUP_SIZE) < blocks;
  Block block = block_in_scan(index);
  int difference = dc_difference(index, block);
  uvec2 dc = coded(dc_code(block.component, size_of(difference)), difference);
  uint stored = plane_index(block), ac_bits = summaries[row.summaries_at + stored] & 0xffff;
  position = sum_before(in_range ? dc.y + ac_bits : 0, total);

#ifdef WRITES
  if (!in_range) return;
  position += totals[row.bit_totals_at + item_group];
  put_bits(dc.x, dc.y);
  for (uint done = 0; done < ac_bits; done += 32) {
    uint length = min(ac_bits - done, 32);
    put_bits(coded_words[row.coded_at + done / 32 * blocks + stored] >> 32 - length, length);
  }
  if (index == blocks - 1 && position % 8 != 0) put_bits(0xffu >> position % 8, 8 - position % 8);
  flush_bits();
#else
  if (gl_LocalInvocationIndex == 0) totals[row.bit_totals_at + item_group] = total;
#endif
}
