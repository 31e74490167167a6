// The DC values that blocks.comp has left, as the scan codes them.
#include "symbols.glsl"

layout(binding = 1) readonly buffer Summaries { int summaries[]; };

// A block that is not visible repeats the last one that is.
int dc_of(Block block) {
  if (!is_visible(block)) {
    if (8 * block.at.y >= size.y) block.at = uvec2(block.at.x | sampling.x - 1, block.at.y - 1);
    block.at.x = min(block.at.x, (size.x - 1) / 8);
  }
  return summaries[row.summaries_at + plane_index(block)] >> 16;
}

// The difference from the same component's previous block. `index` is the block's place in the scan.
int dc_difference(uint index, Block block) {
  uint back = block.component != 0 ? mcu_blocks() : index % mcu_blocks() == 0 ? components : 1;
  return dc_of(block) - (index < back ? 0 : dc_of(block_in_scan(index - back)));
}
