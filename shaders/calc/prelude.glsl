// What a compiled expression stands on. It has a buffer for each input, and defines load_inputs() and evaluate().
#include "common/maths.glsl"

#ifdef DOUBLE
#define real double
#define real4 dvec4
const real DEGREES_PER_RADIAN = 57.29577951308232lf;
#else
#define real float
#define real4 vec4
const real DEGREES_PER_RADIAN = 57.29578;
#endif

// The expression's numbers and the inputs' no-data values.
layout(binding = 0) readonly buffer Constants { real constants[]; };

// Four elements of each type, from the words that hold them.
real4 from_u8(uint word) { return real4(uvec4(word, word >> 8, word >> 16, word >> 24) & 0xffu); }
real4 from_bool(uint word) { return min(from_u8(word), 1); }
real4 from_i8(uint word) { return real4(ivec4(word << 24, word << 16, word << 8, word) >> 24); }
real4 from_u16(uvec2 words) { return real4(uvec4(words & 0xffffu, words >> 16).xzyw); }
real4 from_i16(uvec2 words) { return real4((ivec4(words << 16, words) >> 16).xzyw); }
real4 from_f16(uvec2 words) { return real4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
real4 from_u32(uvec4 words) { return real4(words); }
real4 from_i32(uvec4 words) { return real4(ivec4(words)); }
real4 from_f32(uvec4 words) { return real4(uintBitsToFloat(words)); }
real4 from_u64(uvec4 words[2]) { return real4(words[0].yw, words[1].yw) * 4294967296.0 + real4(words[0].xz, words[1].xz); }
real4 from_i64(uvec4 words[2]) { return real4(ivec4(words[0].yw, words[1].yw)) * 4294967296.0 + real4(words[0].xz, words[1].xz); }
#ifdef DOUBLE
real4 from_f64(uvec4 words[2]) {
  return real4(packDouble2x32(words[0].xy), packDouble2x32(words[0].zw), packDouble2x32(words[1].xy), packDouble2x32(words[1].zw));
}
#endif

bool matches(real value, real nodata) { return value == nodata || (is_nan(value) && is_nan(nodata)); }
bool truth(real x) { return x != 0 || is_nan(x); }

// A whole number as three digits in base 2^20, the last of which has the sign.
ivec3 digits_of(real x) {
  real high = floor(x / 1048576), top = floor(high / 1048576);
  return ivec3(x - high * 1048576, high - top * 1048576, top);
}

real number_of(ivec3 digits) { return (real(digits.z) * 1048576 + digits.y) * 1048576 + digits.x; }
