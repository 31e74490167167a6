// Writes each filtered byte's Huffman code, into words that start as zeros. A prefix sum of their lengths gives each
// invocation its place.
#version 460
#include "row.glsl"
#define SUM uint
#include "common/prefix.glsl"

layout(binding = 1) readonly buffer Filtered { uvec4 filtered[]; };
layout(binding = 2) buffer Coded { uint coded[]; };

// Each is a code, above 8 bits of length.
shared uint entries[256];

void main() {
  load_strip();
  uint lane = gl_LocalInvocationIndex;
  for (uint i = lane; i < 256; i += GROUP_SIZE) entries[i] = table[strip.code_at + i];

  uint next_bit = strip.first_bit;
  for (uint start = 0; start < strip.size; start += RUN * GROUP_SIZE) {
    barrier();
    uint first = start + RUN * lane, own[RUN], bits = 0, total;
    uvec4 run = first < strip.size ? filtered[strip.filtered_at + first / RUN] : uvec4(0);
    UNROLL(i, RUN) {
      own[i] = first + i < strip.size ? entries[byte_of(run[i / 4], i % 4)] : 0;
      bits += own[i] & 0xff;
    }
    uint bit = next_bit + sum_before(bits, total);
    next_bit += total;

    uint at = strip.coded_at + bit / 32, used = bit % 32, word = 0;
    UNROLL(i, RUN) {
      uint code = own[i] >> 8, length = own[i] & 0xff;
      word |= code << used;
      used += length;
      if (used >= 32) {
        atomicOr(coded[at++], word);
        used -= 32;
        word = code >> length - used;
      }
    }
    if (word != 0) atomicOr(coded[at], word);
  }
}
