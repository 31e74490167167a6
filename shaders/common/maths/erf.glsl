// The error function: by a series of positive terms near zero, and elsewhere by Laplace's continued fraction for erfc.

real safe_erf(real x) {
  const real root_pi = PICK(1.7724539, 1.772453850905516lf);
  real size = abs(x);
  if (is_nan(x) || size > 6) return safe_sign(x);
  precise real square = size * size;
  real bell = safe_divide(safe_exp(-square), root_pi);
  if (size < 2) {
    const uint terms = PICK(20, 32);
    real sum = 1;
    UNROLL(i, terms) sum = 1 + sum * square * (2 / real(2 * (terms - i) + 1));
    return 2 * x * bell * sum;
  }
  // The fraction's numerator and denominator are kept apart, so that it divides once.
  const uint depth = PICK(10, 40);
  real above = size, below = 1;
  UNROLL(i, depth) {
    real next = size * above + real(depth - i) / 2 * below;
    below = above;
    above = next;
  }
  return copy_sign(1 - bell * below / above, x);
}
