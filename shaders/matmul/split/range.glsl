// What the split must know about each line (a row of A or a column of B) to keep its promise of accuracy.
//
// A line is scaled by a power of two that puts its peak in [2^14, 2^15). The peak is its largest magnitude, or a guess
// that no value passes by enough to overflow f16. Two halves then hold any value of at least 2^-3 to a relative 2^-20.
// A smaller value is *lossy*: it may be off by 2^-23, which is up to 2^-7 in a product. That is within 2^-19 of any
// product of two values of at least 2^6. So an entry of C is safe if it has as many such large products as its row and
// column have lossy values; and it must have, if
//
//     cost(row) + cost(column) <= K
//
// where a line's cost is its count of values below 2^6, plus its count of lossy ones.
#ifndef GPUC_RANGE
#define GPUC_RANGE

const uint HIGH = 0, LOW = 1, PARTS = 2;

const int SCALED_EXPONENT = 14;
const float TOO_LARGE = 65520.0;  // rounds to infinity in f16
const float LARGE = 64.0;
const float LOSSLESS = 0.125;
const int MIN_EXPONENT = -80;  // of a line's peak, and of the product of two: well clear of f32's subnormals
const int MAX_EXPONENT = 127;

struct Line {
  uint peak;  // the bits of the largest magnitude; infinity and NaN are the largest of all
  uint cost;
  uint lossy;
};

// Maxima over the lines of one operand that are not all zero.
struct Summary {
  uint peak;
  uint inverted_peak;  // the complement of the least peak, so that atomicMax finds it
  uint cost;
  uint lossy_cost;  // the greatest cost of a line that has lossy values
};

// Cleared before each product.
layout(binding = 0) buffer Ranges {
  uint verdict;
  uint outgrown;  // whether some value is too large for its line's guessed peak
  Summary summaries[2];
  Line lines[];  // A's, then B's
};

// The same as Verdict in src/matmul/split.cpp.
const uint SAFE = 0, NOT_FINITE = 1, EXTREME = 2, WIDE_RANGE = 3, WRONG_GUESS = 4;

uint magnitude_bits(float value) { return floatBitsToUint(value) & 0x7fffffffu; }
int exponent_of(uint bits) { return int(bits >> 23) - 127; }
float power_of_two(int exponent) { return uintBitsToFloat(uint(exponent + 127) << 23); }
int scale_exponent(uint line) {
  return SCALED_EXPONENT - clamp(exponent_of(lines[line].peak), MIN_EXPONENT, MAX_EXPONENT);
}

// The verdict on whether the split product keeps the f32 error bound.
uint judge(uint k) {
  Summary a = summaries[0], b = summaries[1];
  if (outgrown != 0) return WRONG_GUESS;
  if (max(exponent_of(a.peak), exponent_of(b.peak)) > MAX_EXPONENT) return NOT_FINITE;
  if (a.peak == 0 || b.peak == 0) return SAFE;
  int least_a = exponent_of(~a.inverted_peak), least_b = exponent_of(~b.inverted_peak);
  if (min(min(least_a, least_b), least_a + least_b) < MIN_EXPONENT) return EXTREME;
  if (exponent_of(a.peak) + exponent_of(b.peak) + findMSB(k) + 5 > MAX_EXPONENT) return EXTREME;
  if (a.lossy_cost > 0 && a.lossy_cost + b.cost > k) return WIDE_RANGE;
  if (b.lossy_cost > 0 && b.lossy_cost + a.cost > k) return WIDE_RANGE;
  return SAFE;
}

#endif
