#version 460
// Scales one operand to whole numbers, and packs their residues: a layer for each modulus.
// A thread makes one chunk of each layer.
#include "moduli.glsl"
#include "exponents.glsl"
#include "../operands.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool IS_B = false;
layout(binding = 2) writeonly buffer Packed { Chunk packed_chunks[]; };

// The nearest whole number, in signed limbs from the lowest. Every step is exact but for the last rounding.
ivec4 limbs_of(double value) {
  ivec4 limbs;
  UNROLL(i, 4) {
    int shift = (3 - int(i)) * OPERAND_LIMB_BITS;
    double limb = roundEven(value * power_of_two(-shift));
    limbs[3 - i] = int(limb);
    value -= limb * power_of_two(shift);
  }
  return limbs;
}

void main() {
  uint thread = group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x, lines = IS_B ? b_lines : a_lines;
  // Neighbouring threads take neighbouring lines, and keep to a few rows of the operand.
  const uint NEIGHBOURS = 16;
  uint line = IS_B ? thread % lines : thread / (NEIGHBOURS * line_chunks) * NEIGHBOURS + thread % NEIGHBOURS;
  uint chunk = IS_B ? thread / lines : thread / NEIGHBOURS % line_chunks;
  if (line >= lines || chunk >= line_chunks) return;

  int exponent = exponents[IS_B ? m + min(line, n - 1) : min(line, m - 1)];
  double scale = power_of_two((IS_B ? b_bits : a_bits) - exponent);
  ivec4 limbs[CHUNK_BYTES];
  UNROLL(i, CHUNK_BYTES) {
    uint d = chunk * CHUNK_BYTES + i;
    limbs[i] = limbs_of(scale * (IS_B ? b(d, line) : a(line, d)));
  }

  [[dont_unroll]] for (uint layer = 0; layer < moduli; layer++) {
    Modulus modulus = table[first_modulus + layer];
    ivec4 factors = modulus.a_factors;
    if (IS_B) factors = modulus.b_factors;
    Chunk words;
    UNROLL(word, CHUNK_WORDS) {
      ivec4 values;
      UNROLL(i, 4) {
        ivec4 terms = limbs[4 * word + i] * factors;
        values[i] = terms.x + terms.y + terms.z + terms.w;
      }
      words[word] = residue_bytes(values, modulus);
    }
    packed_chunks[CHUNK_INDEX(lines, layer, line, chunk)] = words;
  }
}
