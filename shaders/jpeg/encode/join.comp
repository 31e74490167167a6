// Joins the coded blocks into one stream, an invocation to each in scan order. It runs twice: first only to total each
// workgroup's bits, and then, once those totals are summed, to write.
#version 460
#define SUM uint
#include "common/prefix.glsl"
#include "symbols.glsl"
#include "bits.glsl"

layout(binding = 1) readonly buffer Summaries { int summaries[]; };
layout(binding = 2) buffer Totals { uint totals[]; };

#ifdef WRITES
layout(binding = 3) readonly buffer Coded { uint coded_words[]; };
layout(binding = 4) buffer Stream { uint stream[]; };  // Zeros at first. stream_at counts fours of these.

void store_word(uint index, uint word) { atomicOr(stream[4 * row.stream_at + index], word); }
#else
void store_word(uint index, uint word) {}
#endif

// A block that is not visible repeats the last one that is.
int dc_of(Block block) {
  if (!is_visible(block)) {
    if (8 * block.at.y >= size.y) block.at = uvec2(block.at.x | sampling.x - 1, block.at.y - 1);
    block.at.x = min(block.at.x, (size.x - 1) / 8);
  }
  return summaries[row.summaries_at + plane_index(block)] >> 16;
}

uvec2 coded_dc(uint index, Block block) {
  uint back = block.component != 0 ? mcu_blocks() : index % mcu_blocks() == 0 ? components : 1;
  int difference = dc_of(block) - (index < back ? 0 : dc_of(block_in_scan(index - back)));
  return coded(dc_code(block.component, size_of(difference)), difference);
}

void main() {
  load_row();
  uint index = min(item_invocation(GROUP_SIZE), blocks - 1), total;
  bool is_real = item_invocation(GROUP_SIZE) < blocks;
  Block block = block_in_scan(index);
  uvec2 dc = coded_dc(index, block);
  uint stored = plane_index(block), ac_bits = summaries[row.summaries_at + stored] & 0xffff;
  position = sum_before(is_real ? dc.y + ac_bits : 0, total);

#ifdef WRITES
  if (!is_real) return;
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
