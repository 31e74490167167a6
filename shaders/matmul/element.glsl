// What differs between element types. The host defines one of F32, F64, F16, BF16, I8, I32 and I64.
//
// Sum is the type of the arithmetic and of C, and Vector is WIDTH of them: 16 bytes. Narrow elements are stored several
// to a Word and widened as they are read, so they need no optional feature of the device.
#if defined(F64)
#define Sum double
#define Vector dvec2
#elif defined(I64)
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define Sum int64_t
#define Vector i64vec2
#elif defined(I8) || defined(I32)
#define Sum int
#define Vector ivec4
#else
#define Sum float
#define Vector vec4
#endif

#if defined(F64) || defined(I64)
const uint WIDTH = 2;
#else
const uint WIDTH = 4;
#endif

#if defined(I8) || defined(I32) || defined(I64)
#define multiply_add(x, y, sum) ((x) * (y) + (sum))
#else
#define multiply_add fma
#endif

// `widen` takes element number `at` from the word that holds it.
#if defined(F16) || defined(BF16)
#define Word uint
#define StoredVector uvec2
const uint PER_WORD = 2;
#ifdef F16
vec2 widen_pair(uint word) { return unpackHalf2x16(word); }
#else
vec2 widen_pair(uint word) { return uintBitsToFloat(uvec2(word << 16, word & 0xffff0000u)); }
#endif
Sum widen(Word word, uint at) { return widen_pair(word >> at % 2 * 16).x; }
Vector widen(StoredVector words) { return vec4(widen_pair(words.x), widen_pair(words.y)); }

#elif defined(I8)
#define Word int
#define StoredVector int
const uint PER_WORD = 4;
Sum widen(Word word, uint at) { return bitfieldExtract(word, int(at % 4 * 8), 8); }
Vector widen(StoredVector word) { return ivec4(word << 24, word << 16, word << 8, word) >> 24; }

#else
#define Word Sum
#define StoredVector Vector
const uint PER_WORD = 1;
Sum widen(Word word, uint at) { return word; }
Vector widen(StoredVector stored) { return stored; }
#endif
