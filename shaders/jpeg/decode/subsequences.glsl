// What synchronise.comp and locate.comp share. The stream is cut into subsequences, and an invocation decodes each.
// A symbol belongs to the subsequence in which it starts.
#define SHARES_CODES
#define SUM uvec4
#include "common/prefix.glsl"
#include "symbols.glsl"

// The same as Subsequence in src/jpeg/scan_bytes.hpp.
struct Subsequence {
  uint first_bit;
  uint interval_end;
  uint interval;
  uint first_of_interval;
};

Subsequence subsequence_at(uint index) {
  uint at = row.subsequences_at + 4 * index;
  return Subsequence(uploaded[at], uploaded[at + 1], uploaded[at + 2], uploaded[at + 3]);
}

// A state is where the decoder stands between subsequences. From its low byte, it has the bits past the boundary, the
// block's slot in its MCU, and the index of the next coefficient.
// A tally has the number of blocks finished in x, and the sum of each component's DC differences in y, z and w.
struct Progress {
  uvec4 tally;
  uvec4 tally_before;  // Within its workgroup.
  uint start_state;
  uint end_state;
  uvec2 padding;
};

uint slot, coefficient, component;
uvec4 tally;

// Copies the tables of short codes into shared memory. All invocations must call it.
void share_codes() {
  UNROLL(i, 3 * 512 / GROUP_SIZE) {
    uint index = i * GROUP_SIZE + gl_LocalInvocationIndex;
    shared_codes[index] = code_word(index);
  }
  barrier();
}

uint end_of(Subsequence part) { return min(part.first_bit + row.subsequence_bits, part.interval_end); }

void resume(Subsequence part, uint state) {
  seek(part.first_bit + (state & 0xff));
  slot = state >> 8 & 0xff;
  coefficient = state >> 16;
  component = component_of_slot(slot);
}

uint state_after(Subsequence part) { return position - end_of(part) | slot << 8 | coefficient << 16; }

Symbol next_symbol() {
  Symbol symbol = read_symbol(component, coefficient == 0);
  if (coefficient == 0) tally.yzw += uvec3(equal(uvec3(component), uvec3(0, 1, 2))) * value_of(symbol);
  return symbol;
}

void advance_past(Symbol symbol) {
  coefficient += symbol.advance;
  if (coefficient < 64) return;
  coefficient = 0;
  tally.x++;
  slot = slot + 1 == mcu_blocks() ? 0 : slot + 1;
  component = component_of_slot(slot);
}
