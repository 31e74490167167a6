// Decodes each subsequence once more, now knowing which block it starts in, and notes each block's DC value and where
// the rest of it starts. It also checks everything: the subsequences agree, each symbol is valid, and each restart
// interval ends in its last byte.
#version 460
#include "subsequences.glsl"

layout(binding = 2) readonly buffer States { Progress progress[]; };
layout(binding = 3) readonly buffer Totals { uvec4 totals[]; };
layout(binding = 4) writeonly buffer Starts { uvec2 starts[]; };
layout(binding = 5) writeonly buffer Faults { uint faults[]; };

uvec4 tally_before(uint index) {
  return totals[row.totals_at + index / GROUP_SIZE] + progress[row.states_at + index].tally_before;
}

void main() {
  load_row();
  share_codes();
  uint index = item_invocation(GROUP_SIZE), own = row.states_at + index;
  if (index >= row.subsequences) return;
  Subsequence part = subsequence_at(index);
  uint state = index == part.first_of_interval ? 0 : progress[own - 1].end_state;
  if (state != progress[own].start_state) {
    faults[row.faults_at + UNSYNCHRONISED] = 1;
    return;
  }

  resume(part, state);
  tally = tally_before(index) - tally_before(part.first_of_interval);
  uint first_block = part.interval * row.interval_blocks, wanted = min(row.interval_blocks, blocks - first_block);
  uint end = end_of(part);
  if (tally.x >= wanted) return;
  bool all_valid = true;
  while (position < end && tally.x < wanted) {
    Symbol symbol = next_symbol();
    uint dc = component == 0 ? tally.y : component == 1 ? tally.z : tally.w;
    if (coefficient == 0) starts[row.starts_at + first_block + tally.x] = uvec2(position, dc);
    all_valid = all_valid && symbol.valid && (symbol.size == 0 || coefficient + symbol.advance <= 64);
    advance_past(symbol);
  }
  bool ends_badly = tally.x == wanted ? part.interval_end - position >= 8 : end == part.interval_end;
  if (!all_valid || ends_badly) faults[row.faults_at + DAMAGED] = 1;
}
