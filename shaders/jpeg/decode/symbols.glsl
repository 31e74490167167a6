// Reads Huffman-coded symbols from any bit of the stream. src/jpeg/tables.hpp describes the tables.
#include "../frame.glsl"

layout(binding = 0) readonly buffer Tables {
  uint short_codes[3 * 512];
  uint quantisation[3 * 64];
  uint long_starts[3 * 2];
  uint long_codes[];
};
layout(binding = 1) readonly buffer Stream { uint stream[]; };  // It has spare words at the end.

#ifdef SHARES_CODES
shared uint shared_codes[3 * 512];
#define SHORT_CODES shared_codes
#else
#define SHORT_CODES short_codes
#endif

// What can be wrong with a decoding, as in src/jpeg/decoder.cpp.
const uint UNSETTLED = 0, DAMAGED = 1, EXTREME = 2;

uint position;
uvec3 ahead;  // The word that holds that bit, and the next two; the last is yet to be swapped.

void seek(uint bit) {
  position = bit;
  ahead = uvec3(swap_bytes(stream[bit / 32]), swap_bytes(stream[bit / 32 + 1]), stream[bit / 32 + 2]);
}

struct Symbol {
  uint advance;  // Through the block's coefficients.
  uint size;     // Of the value, in bits.
  uint bits;     // The value's, at the top.
  bool valid;
};

Symbol read_symbol(uint component, bool is_dc) {
  uint used = position % 32, window = ahead.x << used | ahead.y >> 1 >> 31 - used;
  uint entry = bitfieldExtract(SHORT_CODES[component * 512 + (window >> 23)], is_dc ? 0 : 16, 16);
  if (entry == 0) entry = long_codes[long_starts[2 * component + uint(!is_dc)] + (window >> 16)];
  uint length = entry & 31, size = entry >> 5 & 15;
  position += length + size;
  if (used + length + size >= 32) ahead = uvec3(ahead.y, swap_bytes(ahead.z), stream[position / 32 + 2]);
  return Symbol(entry >> 9, size, window << length, length <= 16);
}

int value_of(Symbol symbol) {
  int value = int(symbol.bits >> 1 >> 31 - symbol.size);
  return int(symbol.bits) < 0 ? value : value + 1 - (1 << symbol.size);
}
