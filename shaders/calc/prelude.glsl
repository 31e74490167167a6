// Declarations that a compiled expression needs. The expression has a buffer for each input, and defines
//
//   Result value_at(uint cell, out uint state)
//
// or else, for cells.glsl, load_quad() and evaluate(). One of the kernels in this folder follows it.
//
// src/calc/execute/glsl.cpp writes the expression. It builds names such as from_u8 and element_f32 from those of the
// types, so a search does not find their callers.
#include "common/maths.glsl"

// The same as State in src/calc/formula.hpp.
const uint DATA = 0, OVERFLOW = 1, GAP = 2, PAST_I64 = 3;

#include "calc/integers.glsl"

// The expression's numbers, the inputs' no-data markers, and where their cells lie.
layout(binding = 0) restrict readonly buffer Constants { uvec4 constants[]; };

int int_from(uvec4 words) { return int(words.x); }
Long Long_from(uvec4 words) { return words.xyz; }
float float_from(uvec4 words) { return uintBitsToFloat(words.x); }
double double_from(uvec4 words) { return packDouble2x32(words.xy); }

// Four elements of each type, from the words that hold them.
#define int4 ivec4
#define Long4 Long[4]
#define float4 vec4
#define double4 dvec4
int4 from_u8(uint word) { return int4(uvec4(word, word >> 8, word >> 16, word >> 24) & 0xffu); }
int4 from_bool(uint word) { return min(from_u8(word), 1); }
int4 from_i8(uint word) { return int4(word << 24, word << 16, word << 8, word) >> 24; }
int4 from_u16(uvec2 words) { return int4(uvec4(words & 0xffffu, words >> 16).xzyw); }
int4 from_i16(uvec2 words) { return (int4(words << 16, words) >> 16).xzyw; }
int4 from_i32(uvec4 words) { return int4(words); }
float4 from_f16(uvec2 words) { return float4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
float4 from_bf16(uvec2 words) { return uintBitsToFloat(uvec4(words << 16, words & 0xffff0000u).xzyw); }
float4 from_f32(uvec4 words) { return uintBitsToFloat(words); }

Long4 from_u32(uvec4 words) {
  return Long4(Long(words.x, 0, 0), Long(words.y, 0, 0), Long(words.z, 0, 0), Long(words.w, 0, 0));
}
Long4 from_u64(uvec4 words[2]) {
  return Long4(Long(words[0].xy, 0), Long(words[0].zw, 0), Long(words[1].xy, 0), Long(words[1].zw, 0));
}

Long signed_from(uvec2 words) { return Long(words, int(words.y) >> 31); }
Long4 from_i64(uvec4 words[2]) {
  return Long4(signed_from(words[0].xy), signed_from(words[0].zw), signed_from(words[1].xy), signed_from(words[1].zw));
}

double4 from_f64(uvec4 words[2]) {
  return double4(packDouble2x32(words[0].xy), packDouble2x32(words[0].zw), packDouble2x32(words[1].xy),
                 packDouble2x32(words[1].zw));
}

// One element of each type, from the word or words that hold it.
uint bits_at(uint word, uint index, uint width) { return word >> index % (32 / width) * width & ~(~0u << width); }
int element_u8(uint word, uint index) { return int(bits_at(word, index, 8)); }
int element_bool(uint word, uint index) { return min(element_u8(word, index), 1); }
int element_i8(uint word, uint index) { return element_u8(word, index) << 24 >> 24; }
int element_u16(uint word, uint index) { return int(bits_at(word, index, 16)); }
int element_i16(uint word, uint index) { return element_u16(word, index) << 16 >> 16; }
int element_i32(uint word, uint index) { return int(word); }
Long element_u32(uint word, uint index) { return Long(word, 0, 0); }
Long element_u64(uvec2 words, uint index) { return Long(words, 0); }
Long element_i64(uvec2 words, uint index) { return signed_from(words); }
float element_f16(uint word, uint index) { return unpackHalf2x16(bits_at(word, index, 16)).x; }
float element_bf16(uint word, uint index) { return uintBitsToFloat(bits_at(word, index, 16) << 16); }
float element_f32(uint word, uint index) { return uintBitsToFloat(word); }
double element_f64(uvec2 words, uint index) { return packDouble2x32(words); }

// A value as it is stored. The 64 bits of a Long need its state to tell whether they are signed.
uvec2 words_of(int value) { return uvec2(value, 0); }
uvec2 words_of(Long value) { return value.xy; }
uvec2 words_of(float value) { return uvec2(floatBitsToUint(value), 0); }
uvec2 words_of(double value) { return unpackDouble2x32(value); }

uint stored_state(int value, uint state) { return state; }
uint stored_state(Long value, uint state) {
  return state == DATA && !is_negative(value) && int(value.y) < 0 ? PAST_I64 : state;
}
uint stored_state(float value, uint state) { return state; }
uint stored_state(double value, uint state) { return state; }

bool is_nan(int value) { return false; }
bool is_nan(Long value) { return false; }
float not_a_number(float like) { return uintBitsToFloat(0x7fc00000u); }
double not_a_number(double like) { return packDouble2x32(uvec2(0, 0x7ff80000u)); }

bool matches(int value, int marker) { return value == marker; }
bool matches(Long value, Long marker) { return value == marker; }
bool matches(float value, float marker) { return value == marker || (is_nan(value) && is_nan(marker)); }
bool matches(double value, double marker) { return value == marker || (is_nan(value) && is_nan(marker)); }

bool truth(float x) { return x != 0 || is_nan(x); }
bool truth(double x) { return x != 0 || is_nan(x); }
float to_float(double x) { return float(x); }
double to_double(float x) { return double(x); }
float to_degrees(float x) { return x * 57.29578; }
double to_degrees(double x) { return x * 57.29577951308232lf; }
float to_radians(float x) { return x * 0.017453292; }
double to_radians(double x) { return x * 0.017453292519943295lf; }
