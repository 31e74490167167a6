// Counts symbols, for Huffman tables that are made for the picture. The includer sets GROUP_SIZE, and KIND: 0 for DC
// and 1 for AC.
// A picture's counts are [kind][luma or chroma][symbol].
layout(binding = 3) buffer Counts { uint counts[]; };

shared uint group_counts[2 * 256];

void start_counting() {
  for (uint i = gl_LocalInvocationIndex; i < group_counts.length(); i += GROUP_SIZE) group_counts[i] = 0;
  barrier();
}

void count_symbol(uint component, uint symbol) { atomicAdd(group_counts[256 * min(component, 1) + symbol], 1); }

void finish_counting() {
  barrier();
  for (uint i = gl_LocalInvocationIndex; i < group_counts.length(); i += GROUP_SIZE) {
    if (group_counts[i] != 0) atomicAdd(counts[row.counts_at + KIND * group_counts.length() + i], group_counts[i]);
  }
}
