// Counts the DC symbols, an invocation to each block in scan order.
#version 460
#include "dc.glsl"

const uint GROUP_SIZE = 128, KIND = 0;
layout(local_size_x = GROUP_SIZE) in;
#include "counts.glsl"

void main() {
  load_row();
  start_counting();
  uint index = item_invocation(GROUP_SIZE);
  if (index < blocks) count_symbol(block_in_scan(index).component, size_of(dc_difference(index, block_in_scan(index))));
  finish_counting();
}
