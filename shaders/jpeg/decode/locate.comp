// Walks each piece once more, now knowing which block it starts in, and notes each block's DC value and where the rest
// of it starts. It also checks everything: the pieces agree, each symbol is sound, and each restart interval ends
// in its last byte.
#version 460
#include "pieces.glsl"

layout(binding = 3) readonly buffer Walks { Walk walks[]; };
layout(binding = 4) readonly buffer Totals { uvec4 totals[]; };
layout(binding = 5) writeonly buffer Starts { uvec2 starts[]; };
layout(binding = 6) writeonly buffer Faults { uint faults[]; };

uvec4 tally_before(uint index) { return totals[index / GROUP_SIZE] + walks[index].tally_before; }

void main() {
  share_codes();
  uint index = gl_GlobalInvocationID.x;
  if (index >= count) return;
  Piece piece = pieces[index];
  uint state = index == piece.interval_first_piece ? 0 : walks[index - 1].end_state;
  if (state != walks[index].start_state) {
    faults[UNSETTLED] = 1;
    return;
  }

  resume(piece, state);
  tally = tally_before(index) - tally_before(piece.interval_first_piece);
  uint first_block = piece.interval * interval_blocks, wanted = min(interval_blocks, blocks - first_block), end = end_of(piece);
  if (tally.x >= wanted) return;
  bool sound = true;
  while (position < end && tally.x < wanted) {
    Symbol symbol = next_symbol();
    if (coefficient == 0) starts[first_block + tally.x] = uvec2(position, component == 0 ? tally.y : component == 1 ? tally.z : tally.w);
    sound = sound && symbol.valid && (symbol.size == 0 || coefficient + symbol.advance <= 64);
    pass_over(symbol);
  }
  if (!sound || (tally.x == wanted ? piece.interval_end - position >= 8 : end == piece.interval_end)) faults[DAMAGED] = 1;
}
