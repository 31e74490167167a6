// An invocation takes one block from its bits to its samples, so coefficients never reach the device's memory.
#version 460
#include "symbols.glsl"
#include "../dct.glsl"

const uint GROUP_SIZE = 64;
layout(local_size_x = GROUP_SIZE) in;
layout(constant_id = 0) const bool STOPS_AT_COEFFICIENTS = false;

layout(binding = 2) readonly buffer Starts { uvec2 starts[]; };
layout(binding = 3) buffer Faults { uint faults[]; };
layout(binding = 4) writeonly buffer Planes { uvec2 planes[]; };

// Two to a word, in the file's order. Unlike registers, this can be indexed freely.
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

// No real picture has values this large, and libjpeg's answer for them depends on the processor.
bool is_extreme() {
  uint all_bits = 0;
  UNROLL(i, 64) all_bits |= samples[i] + 0x4000;
  return all_bits >= 0x8000;
}

uint four_bytes(ivec4 v) { return v.x | v.y << 8 | v.z << 16 | v.w << 24; }

void main() {
  load_row();
  uint index = item_invocation(GROUP_SIZE);
  if (index >= blocks || faults[row.faults_at + UNSYNCHRONISED] != 0 || faults[row.faults_at + DAMAGED] != 0) return;
  Block block = block_in_planes(index);
  read_block(block);
  if (STOPS_AT_COEFFICIENTS) {
    UNROLL(i, 32) planes[row.planes_at + 32 * index + i] = uvec2(samples[2 * i], samples[2 * i + 1]);
    return;
  }

  bool extreme = abs(samples[0]) >= 0x4000;
  UNROLL(i, 64) samples[i] *= int(code_word(QUANTISATION + 64 * block.component + i));
  extreme = is_extreme() || extreme;
  UNROLL(column, 8) inverse_line(column, 8, 11);
  if (is_extreme() || extreme) faults[row.faults_at + EXTREME] = 1;
  UNROLL(y, 8) {
    inverse_line(8 * y, 1, 18);
    planes[row.planes_at + sample_index(block.component, 8 * block.at + uvec2(0, y)) / 8] =
        uvec2(four_bytes(clamp(take(8 * y, 1) + 128, 0, 255)), four_bytes(clamp(take(8 * y + 4, 1) + 128, 0, 255)));
  }
}
