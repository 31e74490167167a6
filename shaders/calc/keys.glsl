// Sort keys: unsigned numbers that are ordered as the floats that they stand for. A double's has its low word first.
// The same as in src/calc/execute/ranks.hpp.

const uint SIGN = 0x80000000u;

uint key_of(float value) { return has_minus(value) ? ~floatBitsToUint(value) : floatBitsToUint(value) | SIGN; }
uvec2 key_of(double value) { return has_minus(value) ? ~words_of(value) : words_of(value) | uvec2(0, SIGN); }

float value_of_key(uint key) { return uintBitsToFloat(key >= SIGN ? key ^ SIGN : ~key); }
double value_of_key(uvec2 key) { return packDouble2x32(key.y >= SIGN ? key ^ uvec2(0, SIGN) : ~key); }

bool is_below(uint a, uint b) { return a < b; }
bool is_below(uvec2 a, uvec2 b) { return a.y != b.y ? a.y < b.y : a.x < b.x; }

uint with_bit(uint key, int bit) { return key | 1u << bit; }
uvec2 with_bit(uvec2 key, int bit) { return key | (bit < 32 ? uvec2(1u << bit, 0) : uvec2(0, 1u << bit - 32)); }

uvec2 in_two_words(uint key) { return uvec2(0, key); }
uvec2 in_two_words(uvec2 key) { return key; }
