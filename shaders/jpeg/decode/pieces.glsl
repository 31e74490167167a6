// The stream is cut into pieces, and an invocation walks each. A piece has the symbols that start within it.
#define SHARES_CODES
#define SUM uvec4
#include "../prefix.glsl"
#include "symbols.glsl"

// The same as Piece in src/jpeg/scan_bytes.hpp.
struct Piece {
  uint first_bit;
  uint interval_end;
  uint interval;
  uint interval_first_piece;
};

// A state is where a walk stands between pieces: bits past the boundary, the MCU's block, and that block's coefficient.
// A tally is of blocks finished, and of each component's DC differences.
struct Walk {
  uvec4 tally;
  uvec4 tally_before;  // Within its workgroup.
  uint start_state;
  uint end_state;
  uvec2 padding;
};

layout(binding = 2) readonly buffer Pieces { Piece pieces[]; };

uint slot, coefficient, component;
uvec4 tally;

void share_codes() {
  UNROLL(i, 3 * 512 / GROUP_SIZE) shared_codes[i * GROUP_SIZE + gl_LocalInvocationIndex] = short_codes[i * GROUP_SIZE + gl_LocalInvocationIndex];
  barrier();
}

uint end_of(Piece piece) { return min(piece.first_bit + piece_bits, piece.interval_end); }

void resume(Piece piece, uint state) {
  seek(piece.first_bit + (state & 0xff));
  slot = state >> 8 & 0xff;
  coefficient = state >> 16;
  component = component_of_slot(slot);
}

uint state_after(Piece piece) { return position - end_of(piece) | slot << 8 | coefficient << 16; }

Symbol next_symbol() {
  Symbol symbol = read_symbol(component, coefficient == 0);
  if (coefficient == 0) tally.yzw += uvec3(equal(uvec3(component), uvec3(0, 1, 2))) * value_of(symbol);
  return symbol;
}

void pass_over(Symbol symbol) {
  coefficient += symbol.advance;
  if (coefficient < 64) return;
  coefficient = 0;
  tally.x++;
  slot = slot + 1 == mcu_blocks() ? 0 : slot + 1;
  component = component_of_slot(slot);
}
