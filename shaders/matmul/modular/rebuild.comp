#version 460
// Rebuilds C from its residues by the Chinese remainder theorem, in whole numbers, and undoes the scaling.
// A thread takes four neighbours in a row.
#include "moduli.glsl"
#include "exponents.glsl"
#include "../vectors.glsl"

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Residues { int residue_words[]; };

const uint LIMBS = 8;

// Exact while it fits, and otherwise within 2^-52 of the value. The limbs may have any sign and size.
double value_of(ivec4 low, ivec4 high) {
  int limbs[LIMBS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
  UNROLL(i, LIMBS - 1) {
    limbs[i + 1] += limbs[i] >> RESULT_LIMB_BITS;
    limbs[i] &= (1 << RESULT_LIMB_BITS) - 1;
  }
  precise double value = 0;
  UNROLL(i, LIMBS) value = fma(value, power_of_two(RESULT_LIMB_BITS), double(limbs[LIMBS - 1 - i]));
  return value;
}

void main() {
  uint thread = group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  uint row = thread / (b_lines / 4), column = thread % (b_lines / 4) * 4;
  if (row >= m || column >= n) return;

  ivec4 low[4], high[4];
  UNROLL(i, 4) low[i] = high[i] = ivec4(0);
  vec4 quotients = vec4(0);  // of the sums by the product of the moduli
  for (uint layer = 0; layer < moduli; layer++) {
    int word = residue_words[layer * a_lines * (b_lines / 4) + thread];
    UNROLL(i, 4) {
      int residue = bitfieldExtract(word, 8 * int(i), 8);
      low[i] += residue * table[layer].weight[0];
      high[i] += residue * table[layer].weight[1];
      quotients[i] += float(residue) * table[layer].inverse;
    }
  }

  dvec4 values;
  UNROLL(i, 4) {
    int quotient = int(roundEven(quotients[i]));
    int exponent = exponents[row] - a_bits + exponents[m + min(column + i, n - 1)] - b_bits;
    values[i] = value_of(low[i] - quotient * whole_product[0], high[i] - quotient * whole_product[1]);
    values[i] *= power_of_two(clamp(exponent, -1022, 1023));  // only a line of zeros can be out of that range
  }
  store_vector(row, column, values.xy);
  store_vector(row, column + 2, values.zw);
}
