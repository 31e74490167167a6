// The shape of a JPEG picture, and the two orders of its 8x8 blocks. A file has them in "scan order": MCU by MCU, the
// luma blocks and then one of each chroma. We store them in "plane order": each component in turn, row by row.
#ifndef GPUC_JPEG_FRAME
#define GPUC_JPEG_FRAME

#include "common/batch.glsl"
#include "common/unroll.glsl"

// This workgroup's picture. A row of the table starts with these, as Frame in src/jpeg/frame.hpp.
uvec2 size;
uvec2 mcus;
uvec2 sampling;  // Luma blocks across and down an MCU.
uint components;
uint blocks;

// Gives where the rest of the row starts.
uint load_frame() {
  uint at = find_row();
  size = table_pair(at);
  mcus = table_pair(at + 2);
  sampling = table_pair(at + 4);
  components = table[at + 6];
  blocks = table[at + 7];
  return at + 8;
}

// This invocation's number among those of its picture.
uint item_invocation(uint group_size) { return item_group * group_size + gl_LocalInvocationIndex; }

// Where in a block each coefficient of the zigzag order belongs.
const uint ZIGZAG[64] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
                         41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
                         30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

struct Block {
  uint component;
  uvec2 at;
};

// A slot is a block's number within its MCU. Widths and starts count blocks.
uint luma_blocks() { return sampling.x * sampling.y; }
uint mcu_blocks() { return luma_blocks() + components - 1; }
uint component_of_slot(uint slot) { return max(slot + 1, luma_blocks()) - luma_blocks(); }
uint plane_width(uint component) { return component == 0 ? mcus.x * sampling.x : mcus.x; }
uint plane_start(uint component) { return component == 0 ? 0 : mcus.x * mcus.y * (luma_blocks() + component - 1); }

uint plane_index(Block block) {
  return plane_start(block.component) + block.at.y * plane_width(block.component) + block.at.x;
}

Block block_in_planes(uint index) {
  uint component = uint(index >= plane_start(1)) + uint(index >= plane_start(2));
  index -= plane_start(component);
  return Block(component, uvec2(index % plane_width(component), index / plane_width(component)));
}

uint scan_index(Block block) {
  uvec2 shift = block.component == 0 ? sampling - 1 : uvec2(0), mcu = block.at >> shift, within = block.at & shift;
  uint slot = block.component == 0 ? within.y * sampling.x + within.x : luma_blocks() + block.component - 1;
  return (mcu.y * mcus.x + mcu.x) * mcu_blocks() + slot;
}

Block block_in_scan(uint index) {
  uint mcu = index / mcu_blocks(), slot = index % mcu_blocks(), component = component_of_slot(slot);
  uvec2 at = uvec2(mcu % mcus.x, mcu / mcus.x);
  return Block(component, component == 0 ? at * sampling + uvec2(slot & sampling.x - 1, slot >> sampling.x - 1) : at);
}

// The planes hold a byte for each sample, and are padded to whole MCUs.
uint sample_index(uint component, uvec2 at) {
  return 64 * plane_start(component) + at.y * 8 * plane_width(component) + at.x;
}

uint swap_bytes(uint word) { return word << 24 | (word & 0xff00u) << 8 | word >> 8 & 0xff00u | word >> 24; }

#endif
