// Huffman codes for symbols. src/jpeg/tables.hpp describes the tables.
#include "row.glsl"

float reciprocal(uint component, uint index) { return uintBitsToFloat(table[row.tables_at + 64 * component + index]); }
uint dc_code(uint component, uint symbol) { return table[row.tables_at + 3 * 64 + 256 * component + symbol]; }
uint ac_code(uint component, uint symbol) { return table[row.tables_at + 3 * (64 + 256) + 256 * component + symbol]; }

const uint END_OF_BLOCK = 0;

// The bits in a value's magnitude: its category in T.81.
uint size_of(int value) { return findMSB(abs(value)) + 1; }

// The bits of a code and of the value after it, and how many they are.
uvec2 coded(uint code, int value) {
  uint size = size_of(value);
  return uvec2(code >> 8 << size | uint(value < 0 ? value - 1 : value) & (1u << size) - 1, (code & 0xff) + size);
}

// Whether a block shows any of the picture. The others only fill an MCU up, and are coded as cheaply as can be.
bool is_visible(Block block) { return block.component != 0 || all(lessThan(8 * block.at, size)); }
