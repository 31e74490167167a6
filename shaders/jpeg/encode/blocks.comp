// An invocation transforms and quantises one block, and codes all of it but the DC value, which needs its neighbour's.
// With COUNTS, it only counts the symbols that it would code.
#version 460
#include "symbols.glsl"
#include "bits.glsl"
#include "../dct.glsl"

const uint GROUP_SIZE = 64;
layout(local_size_x = GROUP_SIZE) in;

layout(binding = 1) readonly buffer Planes { uvec2 planes[]; };
layout(binding = 2) writeonly buffer Summaries { uint summaries[]; };  // The DC value, above the count of bits.

// Two to a word, in zigzag order. Unlike registers, this can be indexed freely.
shared uint coefficients[32][GROUP_SIZE];

#ifdef COUNTS
const uint KIND = 1;
#include "counts.glsl"

void store_word(uint index, uint word) {}
void put_symbol(uint component, uint symbol, int value) { count_symbol(component, symbol); }
#else
layout(binding = 3) writeonly buffer Coded { uint coded_words[]; };  // Every block's first word, then every second...

void store_word(uint index, uint word) {
  coded_words[row.coded_at + index * blocks + item_invocation(GROUP_SIZE)] = word;
}
void start_counting() {}
void finish_counting() {}

void put_symbol(uint component, uint symbol, int value) {
  uvec2 bits = coded(ac_code(component, symbol), value);
  put_bits(bits.x, bits.y);
}
#endif

void transform(Block block) {
  UNROLL(y, 8) {
    uvec2 eight = planes[row.planes_at + sample_index(block.component, 8 * block.at + uvec2(0, y)) / 8];
    UNROLL(i, 8) samples[8 * y + i] = int(bitfieldExtract(eight[i / 4], int(i % 4 * 8), 8)) - 128;
    forward_line(8 * y, 1, 11);
  }
  UNROLL(column, 8) forward_line(column, 8, 15);
  // Halves round away from zero. The extra half lifts them clear of any error in the reciprocal.
  UNROLL(i, 64)
    samples[i] = sign(samples[i]) * int((float(abs(samples[i])) + 0.5) * reciprocal(block.component, i) + 0.5);
}

void code_block(uint index) {
  uint lane = gl_LocalInvocationIndex;
  Block block = block_in_planes(index);
  transform(block);

  uvec2 pending = uvec2(0);  // A bit for each coefficient that is not zero.
  UNROLL(i, 32) coefficients[i][lane] = samples[ZIGZAG[2 * i]] & 0xffff | samples[ZIGZAG[2 * i + 1]] << 16;
  UNROLL(i, 64) pending[i / 32] |= uint(i != 0 && samples[ZIGZAG[i]] != 0) << i % 32;
  if (!is_visible(block)) pending = uvec2(0);

  position = 0;
  uint last = 0;
  while (pending != uvec2(0)) {
    uint next = min(pending.x != 0 ? findLSB(pending.x) : 32 + findLSB(pending.y), last + 16);
    int value = bitfieldExtract(int(coefficients[next / 2][lane]), int(next % 2 * 16), 16);
    // A value of zero gives ZRL, the symbol for a run of 16 zeros.
    put_symbol(block.component, next - last - 1 << 4 | size_of(value), value);
    pending &= ~(uvec2(next < 32, next >= 32) << next % 32);
    last = next;
  }
  if (last != 63) put_symbol(block.component, END_OF_BLOCK, 0);
  flush_bits();
  summaries[row.summaries_at + index] = samples[0] << 16 | position;
}

void main() {
  load_row();
  start_counting();
  if (item_invocation(GROUP_SIZE) < blocks) code_block(item_invocation(GROUP_SIZE));
  finish_counting();
}
