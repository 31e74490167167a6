// What the passes of `modular` share. That kernel multiplies f64 by the Ozaki-II scheme, which docs/matmul.md explains.
// Its passes are survey, residues, product and rebuild. src/matmul/modular/moduli.hpp describes the table of moduli.
#include "../int8/layout.glsl"

// A pass works on so many `moduli`, from `first_modulus`.
#define MORE_PUSH_CONSTANTS LAYOUT_CONSTANTS uint moduli, first_modulus; int a_bits, b_bits;

const int OPERAND_LIMB_BITS = 20, RESULT_LIMB_BITS = 19;

struct Modulus {
  ivec4 a_factors;
  ivec4 b_factors;
  ivec4 weight[2];
  uint value;
  uint reciprocal;
  uint bias;
  float inverse;
};

layout(binding = 3) readonly buffer Moduli {
  ivec4 whole_product[2];
  Modulus table[];
};

// For each value of at most 2^29 in size, a signed byte that is congruent to it.
uint residue_bytes(ivec4 values, Modulus modulus) {
  uvec4 biased = uvec4(values) + modulus.bias, high, low;
  umulExtended(biased, uvec4(modulus.reciprocal), high, low);
  uvec4 rest = biased - (high >> 6) * modulus.value;
  return (rest.x + (rest.y << 8) + (rest.z << 16) + (rest.w << 24)) ^ 0x80808080u;
}
