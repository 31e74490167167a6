// Exponentials, logarithms, and what is made of them, by series on a reduced argument.

#define MATHS_LN2 PICK(0.69314718, 0.6931471805599453lf)
#define MATHS_LOG2_E PICK(1.44269504, 1.4426950408889634lf)

// For x within half of ln 2 of zero.
real expm1_series(real x) {
  const uint terms = PICK(8, 14);
  real sum = 1;
  UNROLL(i, terms - 1) sum = 1 + sum * (x * (1 / real(terms - i)));
  return x * sum;
}

real safe_exp(real x) {
  if (is_nan(x)) return x;
  x = clamp(x, -1.3 * MATHS_BIAS, 1.3 * MATHS_BIAS);
  real n = roundEven(x * MATHS_LOG2_E);
  precise real rest =
      x - n * PICK(0.693359375, 0.6931471803691238lf) - n * PICK(-2.12194440e-4, 1.9082149292705877e-10lf);
  return times_power_of_two(1 + expm1_series(rest), int(n));
}

real safe_exp2(real x) {
  if (is_nan(x)) return x;
  x = clamp(x, -2 * MATHS_BIAS, 2 * MATHS_BIAS);
  return times_power_of_two(1 + expm1_series((x - roundEven(x)) * MATHS_LN2), int(roundEven(x)));
}

real safe_expm1(real x) { return abs(x) < 0.35 ? expm1_series(x) : safe_exp(x) - 1; }

// A positive, finite x is 2^twos times a number near 1, and this is that number's logarithm.
real log_series(real x, out real twos) {
  int lift = PICK(0, exponent_of(x) == -MATHS_BIAS ? 54 : 0);
  x = PICK(x, times_power_of_two(x, lift));
  real near_one = with_top_word(x, top_word(x) - (exponent_of(x) << MATHS_FRACTION_BITS));
  bool halves = near_one > 1.4142;
  near_one *= halves ? 0.5 : 1.0;
  twos = exponent_of(x) + int(halves) - lift;
  const uint terms = PICK(5, 11);
  real s = (near_one - 1) / (near_one + 1), sum = 0;
  UNROLL(i, terms) sum = 2 / real(2 * (terms - i) - 1) + s * s * sum;
  return s * sum;
}

// The logarithm of x in the base in which 2 and e have the logarithms `of_two` and `of_e`.
real log_in_units(real x, real of_two, real of_e) {
  if (is_nan(x) || x < 0) return MATHS_NAN;
  if (x == 0 || !is_finite(x)) return x == 0 ? -MATHS_INFINITY : x;
  real twos, rest = log_series(x, twos);
  return twos * of_two + rest * of_e;
}

real safe_log(real x) { return log_in_units(x, MATHS_LN2, real(1)); }
real safe_log2(real x) { return log_in_units(x, real(1), MATHS_LOG2_E); }

real safe_log1p(real x) {
  precise real sum = 1 + x, added = sum - 1;
  return added == 0 ? x : sum == 0 || !is_finite(sum) ? safe_log(sum) : safe_log(sum) * safe_divide(x, added);
}

// For whole n up to 31. It is exact where the result is a whole number that fits.
real whole_power(real x, int n) {
  precise real result = 1;
  UNROLL(bit, 5) {
    result *= (abs(n) >> bit & 1) != 0 ? x : 1;
    x *= x;
  }
  return n < 0 ? safe_divide(real(1), result) : result;
}

real safe_log10(real x) {
  real result = log_in_units(x, PICK(0.30103, 0.3010299956639812lf), PICK(0.43429448, 0.4342944819032518lf)),
       whole = roundEven(result);
  return abs(whole) < 32 && whole_power(real(10), int(whole)) == x ? whole : result;
}

real safe_pow(real x, real y) {
  bool is_whole = floor(y) == y;
  if (is_whole && abs(y) < 32) return whole_power(x, int(y));
  if (x == 1 || (x == -1 && abs(y) == MATHS_INFINITY)) return 1;
  if (is_nan(x) || is_nan(y) || (x < 0 && is_finite(x) && !is_whole)) return MATHS_NAN;
  real sign = has_minus(x) && is_whole && floor(y / 2) != y / 2 ? -1 : 1;
  x = abs(x);
  if (y == 0.5) return safe_sqrt(x);
  if (x == 1) return sign;
  if (x == 0 || !is_finite(x) || abs(y) > 1e30) return copy_sign((x > 1) == (y > 0) ? MATHS_INFINITY : real(0), sign);

  // The product of y's leading bits and x's exponent is exact, so its whole part can be taken out with no loss.
  real twos, rest = log_series(x, twos);
  real top = PICK(with_top_word(y, top_word(y) & 0xfffff000u), with_top_word(real(0), top_word(y)));
  precise real large = top * twos, small = (y - top) * twos + y * rest * MATHS_LOG2_E;
  precise real whole = roundEven(large + small), fraction = clamp(large - whole + small, -1, 1);
  return sign * times_power_of_two(1 + expm1_series(fraction * MATHS_LN2), int(clamp(whole, -9999, 9999)));
}

real safe_cbrt(real x) {
  if (x == 0 || !is_finite(x)) return x;
  real root = safe_exp2(safe_log2(abs(x)) / 3);
  return copy_sign(root + (safe_divide(abs(x), root * root) - root) / 3, x);
}

// Half of e^x, which stays finite a little further than e^x does.
real half_exp(real x) {
  real root = safe_exp(x / 2);
  precise real result = root / 2 * root;
  return result;
}

real safe_sinh(real x) {
  if (abs(x) > 20) return copy_sign(half_exp(abs(x)), x);
  real rise = safe_expm1(abs(x));
  return copy_sign((rise + rise / (rise + 1)) / 2, x);
}

real safe_cosh(real x) {
  if (abs(x) > 20) return half_exp(abs(x));
  real growth = safe_exp(abs(x));
  return (growth + 1 / growth) / 2;
}

real safe_tanh(real x) {
  if (abs(x) > 20) return copy_sign(real(1), x);
  real rise = safe_expm1(2 * abs(x));
  return copy_sign(safe_divide(rise, rise + 2), x);
}

real safe_asinh(real x) {
  real size = abs(x);
  return copy_sign(size > 1e9 ? safe_log(size) + MATHS_LN2 : safe_log1p(size + x * x / (1 + safe_sqrt(1 + x * x))), x);
}

real safe_acosh(real x) {
  if (x < 1) return MATHS_NAN;
  precise real over = x - 1;
  return x > 1e9 ? safe_log(x) + MATHS_LN2 : safe_log1p(over + safe_sqrt(over * (over + 2)));
}

real safe_atanh(real x) {
  return abs(x) > 1 ? MATHS_NAN : copy_sign(safe_log1p(safe_divide(2 * abs(x), 1 - abs(x))) / 2, x);
}
