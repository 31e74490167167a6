// The packed form of fragments of f16 or bf16.
//
// Which lane holds which element is up to the driver, but it is the same in every kernel. So a packed fragment is
// simply each lane's elements in turn, eight halves to a uvec4 (an octet), and unpacking it is a plain 16-byte load.
//
// An operand is [tile of lines][step along K][fragment in the tile][part][octet][lane], padded along K with zeros.
// A line is a row of A or a column of B. There is one part, or for split/ two: the high and the low halves.
#include "../fragments.glsl"
#include "common/unroll.glsl"

layout(constant_id = 14) const uint A_HALVES = 8;  // in each lane; a multiple of 2
layout(constant_id = 15) const uint B_HALVES = 8;

const uint A_OCTETS = (A_HALVES + 7) / 8;
const uint B_OCTETS = (B_HALVES + 7) / 8;

// Any order of an octet's words is right. This one is that of NVIDIA's registers, which spares moves and spills.
#define A_ORDER xzyw
#define B_ORDER xyzw

#ifdef BF16
#define FactorPair bf16vec2
FactorPair pair_of(uint word) { return uintBitsToBFloat16EXT(unpack16(word)); }
uint word_of(FactorPair pair) { return pack32(bfloat16BitsToUintEXT(pair)); }
#else
#define FactorPair f16vec2
FactorPair pair_of(uint word) { return unpackFloat2x16(word); }
uint word_of(FactorPair pair) { return packFloat2x16(pair); }
#endif

// Sets a fragment from the words `octets[first]` onwards. SIDE is A or B.
#define UNPACK(SIDE, fragment, octets, first)                  \
  UNROLL(octet, SIDE##_OCTETS) {                               \
    uvec4 words = octets[(first) + octet].SIDE##_ORDER;        \
    UNROLL(word, 4) {                                          \
      uint element = octet * 8 + word * 2;                     \
      if (element < SIDE##_HALVES) {                           \
        FactorPair pair = pair_of(words[word]);                \
        fragment[element] = pair.x;                            \
        fragment[element + 1] = pair.y;                        \
      }                                                        \
    }                                                          \
  }
