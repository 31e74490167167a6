// For a picture whose entropy decoding the host has done. An invocation takes one block to its samples.
#version 460
#include "symbols.glsl"
#include "../dct.glsl"

const uint GROUP_SIZE = 64;
layout(local_size_x = GROUP_SIZE) in;

layout(binding = 2) buffer Faults { uint faults[]; };
layout(binding = 3) writeonly buffer Planes { uvec2 planes[]; };
#include "transform.glsl"

// The uploaded words are the quantisation tables, and then from stream_at each block's coefficients, two to a word.
void main() {
  load_row();
  uint index = item_invocation(GROUP_SIZE);
  if (index >= blocks) return;
  UNROLL(i, 32) {
    int pair = int(stream_word(32 * index + i));
    samples[ZIGZAG[2 * i]] = bitfieldExtract(pair, 0, 16);
    samples[ZIGZAG[2 * i + 1]] = pair >> 16;
  }
  transform_block(block_in_planes(index), index, 0);
}
