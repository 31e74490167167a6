// Finds the state at the start of each subsequence. Huffman codes are self-synchronising: a decoder that starts in a
// wrong state soon meets the true one. So each subsequence starts from a guess, and is decoded again whenever the one
// before it ends differently. A dispatch has a bounded number of rounds, and reads the previous workgroup's state only
// at its start, so it takes several.
#version 460
#include "subsequences.glsl"

layout(binding = 2) coherent buffer States { Progress progress[]; };  // All ones at first.
layout(binding = 3) writeonly buffer Totals { uvec4 totals[]; };

const uint UNKNOWN = ~0u;

shared uint end_states[GROUP_SIZE + 1];
shared uint last_busy_round;

void main() {
  load_row();
  uint lane = gl_LocalInvocationIndex, index = min(item_invocation(GROUP_SIZE), row.subsequences - 1);
  bool in_range = item_invocation(GROUP_SIZE) < row.subsequences;
  Subsequence part = subsequence_at(index);
  uint own = row.states_at + index, start_state = progress[own].start_state, end_state = progress[own].end_state;
  tally = in_range ? progress[own].tally : uvec4(0);
  if (lane == 0) {
    end_states[0] = index == 0 ? 0 : atomicOr(progress[own - 1].end_state, 0);
    last_busy_round = 0;
  }
  share_codes();

  for (uint round = 1; round <= row.rounds; round++) {
    end_states[lane + 1] = end_state;
    barrier();
    uint state = index == part.first_of_interval || end_states[lane] == UNKNOWN ? 0 : end_states[lane];
    bool is_stale = in_range && state != start_state;
    if (is_stale) atomicMax(last_busy_round, round);
    barrier();
    if (last_busy_round != round) break;
    if (is_stale) {
      resume(part, start_state = state);
      tally = uvec4(0);
      for (uint end = end_of(part); position < end;) advance_past(next_symbol());
      end_state = state_after(part);
    }
  }

  uvec4 total, before = sum_before(tally, total);
  if (lane == 0) totals[row.totals_at + item_group] = total;
  if (!in_range) return;
  progress[own].tally = tally;
  progress[own].tally_before = before;
  progress[own].start_state = start_state;
  atomicExchange(progress[own].end_state, end_state);
}
