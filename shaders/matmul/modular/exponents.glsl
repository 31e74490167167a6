// For each row of A and then each column of B, a power of two that its Euclidean norm does not pass.
layout(binding = 4) readonly buffer Exponents { int exponents[]; };

double power_of_two(int exponent) { return packDouble2x32(uvec2(0, exponent + 1023 << 20)); }
