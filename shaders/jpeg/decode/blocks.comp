// An invocation takes one block from its bits to its samples, so coefficients never reach the device's memory.
#version 460
#include "symbols.glsl"
#include "../dct.glsl"

const uint GROUP_SIZE = 64;
layout(local_size_x = GROUP_SIZE) in;

layout(binding = 2) readonly buffer Starts { uvec2 starts[]; };
layout(binding = 3) buffer Faults { uint faults[]; };
layout(binding = 4) writeonly buffer Planes { uvec2 planes[]; };
#include "transform.glsl"

// Two to a word, in zigzag order. Unlike registers, this can be indexed freely.
shared uint coefficients[32][GROUP_SIZE];

void read_block(Block block) {
  uint lane = gl_LocalInvocationIndex;
  uvec2 start = starts[row.starts_at + scan_index(block)];
  UNROLL(i, 32) coefficients[i][lane] = 0;
  seek(start.x);
  for (uint next = 1; next < 64;) {
    Symbol symbol = read_symbol(block.component, false);
    next += symbol.advance;
    if (symbol.size != 0) coefficients[(next - 1) / 2][lane] |= (value_of(symbol) & 0xffff) << (next - 1) % 2 * 16;
  }
  UNROLL(i, 64) samples[ZIGZAG[i]] = bitfieldExtract(int(coefficients[i / 2][lane]), int(i % 2 * 16), 16);
  samples[0] = int(start.y);
}

void main() {
  load_row();
  uint index = item_invocation(GROUP_SIZE);
  if (index >= blocks || faults[row.faults_at + UNSYNCHRONISED] != 0 || faults[row.faults_at + DAMAGED] != 0) return;
  Block block = block_in_planes(index);
  read_block(block);
  transform_block(block, index, QUANTISATION);
}
