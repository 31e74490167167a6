// Bits, special values, and division. Special values are made and told apart by their bits, since a compiler may assume
// that there are none.

#define MATHS_FRACTION_BITS PICK(23, 20)  // Within the top word.
#define MATHS_BIAS PICK(127, 1023)
#define MATHS_INFINITY with_top_word(real(0), 2u * MATHS_BIAS + 1 << MATHS_FRACTION_BITS)
#define MATHS_NAN with_top_word(real(0), 4u * MATHS_BIAS + 3 << MATHS_FRACTION_BITS - 1)

uint top_word(real x) { return PICK(floatBitsToUint(x), unpackDouble2x32(x).y); }
uint low_word(real x) { return PICK(0u, unpackDouble2x32(x).x); }
real with_top_word(real x, uint word) { return PICK(uintBitsToFloat(word), packDouble2x32(uvec2(low_word(x), word))); }

int exponent_of(real x) { return int((top_word(x) & 0x7fffffffu) >> MATHS_FRACTION_BITS) - MATHS_BIAS; }
bool is_finite(real x) { return exponent_of(x) <= MATHS_BIAS; }
bool is_nan(real x) { return (top_word(x) & 0x7fffffffu | uint(low_word(x) != 0)) > PICK(0x7f800000u, 0x7ff00000u); }
bool has_minus(real x) { return int(top_word(x)) < 0; }
real copy_sign(real x, real from) { return with_top_word(x, top_word(x) & 0x7fffffffu | top_word(from) & 0x80000000u); }

real safe_sign(real x) { return is_nan(x) ? x : real(x > 0) - real(x < 0); }
real safe_min(real a, real b) { return is_nan(a) ? a : is_nan(b) ? b : min(a, b); }
real safe_max(real a, real b) { return is_nan(a) ? a : is_nan(b) ? b : max(a, b); }

// Mesa's built-in truncation and rounding are wrong for large doubles.
real safe_trunc(real x) { return copy_sign(floor(abs(x)), x); }

real safe_round(real x) {
  precise real below = floor(abs(x)), rest = abs(x) - below;
  return copy_sign(below + real(rest > 0.5 || (rest == 0.5 && floor(below / 2) != below / 2)), x);
}

// x * 2^n. It takes two steps, so that n may go twice as far as an exponent can.
real times_power_of_two(real x, int n) {
  n = clamp(n, 2 - 2 * MATHS_BIAS, 2 * MATHS_BIAS);
  precise real half_way = x * with_top_word(real(0), uint(MATHS_BIAS + n / 2) << MATHS_FRACTION_BITS);
  precise real result = half_way * with_top_word(real(0), uint(MATHS_BIAS + n - n / 2) << MATHS_FRACTION_BITS);
  return result;
}

// The leading half of x's significand. Products of such halves are exact.
real leading_half(real x) {
  return PICK(uintBitsToFloat(top_word(x) & 0xfffff000u),
              packDouble2x32(uvec2(low_word(x) & 0xf8000000u, top_word(x))));
}

// c - a * b, where those nearly cancel. GLSL's fma may round the product first, and so lose it all.
real less_product(real c, real a, real b) {
  precise real a_high = leading_half(a), a_low = a - a_high, b_high = leading_half(b), b_low = b - b_high;
  precise real rest = c - a_high * b_high - a_high * b_low - a_low * b_high - a_low * b_low;
  return rest;
}

// Hardware divides and takes roots to within a few units, which can leave 6 / 3 under 2. One step of Newton's method
// fixes that.
real refined_quotient(real quotient, real a, real b) {
  precise real better = quotient + less_product(a, quotient, b) / b;
  return is_finite(better) && quotient != 0 ? better : quotient;
}

// Define EXACT_DIVISION where the device needs no refining.
real safe_divide(real a, real b) {
  precise real quotient = a / b;
#ifndef EXACT_DIVISION
  quotient = refined_quotient(quotient, a, b);
#endif
  return quotient;
}

real safe_sqrt(real x) {
  if (is_nan(x) || x < 0) return MATHS_NAN;
  if (x == 0 || !is_finite(x)) return x;
  precise real root = sqrt(x);
#ifndef EXACT_DIVISION
  precise real better = root + less_product(x, root, root) / (2 * root);
  if (is_finite(better)) return better;
#endif
  return root;
}

// Long division, in which every step is exact.
real safe_fmod(real a, real b) {
  if (!is_finite(a) || is_nan(b) || b == 0) return MATHS_NAN;
  if (abs(a) < abs(b)) return a;
  precise real rest = abs(a), part = abs(b);
  int steps = 0;
  for (; steps < 4 * MATHS_BIAS && 2 * part <= rest; steps++) part *= 2;
  for (; steps >= 0; steps--, part *= 0.5) rest -= rest >= part ? part : 0;
  return copy_sign(rest, a);
}

real safe_mod(real a, real b) {
  real rest = safe_fmod(a, b);
  return is_nan(rest) ? rest : rest == 0 ? copy_sign(real(0), b) : has_minus(rest) != has_minus(b) ? rest + b : rest;
}

real safe_floor_divide(real a, real b) {
  if (b == 0) return safe_divide(a, b);
  real rest = safe_fmod(a, b);
  precise real whole = safe_round(safe_divide(a - rest, b)) - real(rest != 0 && has_minus(rest) != has_minus(b));
  return whole == 0 ? copy_sign(real(0), a / b) : whole;
}

real safe_hypot(real a, real b) {
  if (abs(a) == MATHS_INFINITY || abs(b) == MATHS_INFINITY) return MATHS_INFINITY;
  int scale = max(exponent_of(a), exponent_of(b));
  a = times_power_of_two(a, -scale);
  b = times_power_of_two(b, -scale);
  return times_power_of_two(safe_sqrt(a * a + b * b), scale);
}
