// Finds the state at the start of each piece. A walk from a wrong state soon falls into step with the true one, so
// each piece starts from a guess, and is walked again whenever the one before it ends differently. A dispatch has a
// bounded number of rounds, and hears from the workgroup before only at its start, so it takes several.
#version 460
#include "pieces.glsl"

layout(binding = 3) coherent buffer Walks { Walk walks[]; };  // All ones at first.
layout(binding = 4) writeonly buffer Totals { uvec4 totals[]; };

const uint UNKNOWN = ~0u;

shared uint end_states[GROUP_SIZE + 1];
shared uint last_busy_round;

void main() {
  uint lane = gl_LocalInvocationIndex, index = min(gl_GlobalInvocationID.x, count - 1);
  bool is_real = gl_GlobalInvocationID.x < count;
  Piece piece = pieces[index];
  uint start_state = walks[index].start_state, end_state = walks[index].end_state;
  tally = is_real ? walks[index].tally : uvec4(0);
  if (lane == 0) {
    end_states[0] = index == 0 ? 0 : atomicOr(walks[index - 1].end_state, 0);
    last_busy_round = 0;
  }
  share_codes();

  for (uint round = 1; round <= rounds; round++) {
    end_states[lane + 1] = end_state;
    barrier();
    uint state = index == piece.interval_first_piece || end_states[lane] == UNKNOWN ? 0 : end_states[lane];
    bool is_stale = is_real && state != start_state;
    if (is_stale) atomicMax(last_busy_round, round);
    barrier();
    if (last_busy_round != round) break;
    if (is_stale) {
      resume(piece, start_state = state);
      tally = uvec4(0);
      for (uint end = end_of(piece); position < end;) pass_over(next_symbol());
      end_state = state_after(piece);
    }
  }

  uvec4 total, before = sum_before(tally, total);
  if (lane == 0) totals[gl_WorkGroupID.x] = total;
  if (!is_real) return;
  walks[index].tally = tally;
  walks[index].tally_before = before;
  walks[index].start_state = start_state;
  atomicExchange(walks[index].end_state, end_state);
}
