// Reads Huffman-coded symbols from any bit of the stream. src/jpeg/tables.hpp describes the tables.
#include "row.glsl"

// For each picture: its code tables, its subsequences, and its stream, which has spare words at the end.
layout(binding = 1) readonly buffer Uploaded { uint uploaded[]; };

// Within the code tables.
const uint QUANTISATION = 3 * 512, LONG_STARTS = QUANTISATION + 3 * 64, LONG_CODES = LONG_STARTS + 3 * 2;

uint code_word(uint index) { return uploaded[row.codes_at + index]; }
uint stream_word(uint index) { return uploaded[row.stream_at + index]; }

#ifdef SHARES_CODES
shared uint shared_codes[3 * 512];
uint short_code(uint index) { return shared_codes[index]; }
#else
uint short_code(uint index) { return code_word(index); }
#endif

// What can be wrong with a decoding, as in src/jpeg/decoder.cpp.
const uint UNSYNCHRONISED = 0, DAMAGED = 1, EXTREME = 2;

uint position;  // The next bit to read.
uvec3 ahead;    // The word that holds that bit, and the next two; the last is yet to be byte-swapped.

void seek(uint bit) {
  position = bit;
  ahead = uvec3(swap_bytes(stream_word(bit / 32)), swap_bytes(stream_word(bit / 32 + 1)), stream_word(bit / 32 + 2));
}

struct Symbol {
  uint advance;  // Through the block's coefficients.
  uint size;     // Of the value, in bits.
  uint bits;     // The value's, at the top.
  bool valid;
};

Symbol read_symbol(uint component, bool is_dc) {
  uint used = position % 32, window = ahead.x << used | ahead.y >> 1 >> 31 - used;
  uint entry = bitfieldExtract(short_code(component * 512 + (window >> 23)), is_dc ? 0 : 16, 16);
  if (entry == 0)
    entry = code_word(LONG_CODES + code_word(LONG_STARTS + 2 * component + uint(!is_dc)) + (window >> 16));
  uint length = entry & 31, size = entry >> 5 & 15;
  position += length + size;
  if (used + length + size >= 32) ahead = uvec3(ahead.y, swap_bytes(ahead.z), stream_word(position / 32 + 2));
  return Symbol(entry >> 9, size, window << length, length <= 16);
}

// The signed value of a symbol: EXTEND in T.81.
int value_of(Symbol symbol) {
  int value = int(symbol.bits >> 1 >> 31 - symbol.size);
  return int(symbol.bits) < 0 ? value : value + 1 - (1 << symbol.size);
}
