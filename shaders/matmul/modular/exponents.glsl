// For each row of A and then each column of B, the exponent of a power of two that bounds its Euclidean norm.
// survey.comp writes them.
layout(binding = 4) readonly buffer Exponents { int exponents[]; };

double power_of_two(int exponent) { return packDouble2x32(uvec2(0, exponent + 1023 << 20)); }
