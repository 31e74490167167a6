// Circular functions and their inverses.

#define MATHS_PI PICK(3.14159265, 3.141592653589793lf)

#ifndef GPUC_TURNS
#define GPUC_TURNS
// The bits of 1 / (2 pi), after two words of whole part.
const uint TURNS_PER_RADIAN[] = {
    0u,          0u,          0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u,
    0x7f9458eau, 0xf7aef158u, 0x6dc91b8eu, 0x909374b8u, 0x01924bbau, 0x82746487u, 0x3f877ac7u, 0x2c4a69cfu,
    0xba208d7du, 0x4baed121u, 0x3a671c09u, 0xad17df90u, 0x4e64758eu, 0x60d4ce7du, 0x272117e2u, 0xef7e4a0eu,
    0xc7fe25ffu, 0xf7816603u, 0xfbcbc462u, 0xd6829b47u, 0xdb4d9fb3u, 0xc9f2c26du, 0xd3d18fd9u, 0xa797fa8bu,
    0x5d49eeb1u, 0xfaf97c5eu, 0xcf41ce7du, 0xe294a4bau, 0x9afed7ecu, 0x47e35742u, 0x1580cc11u};
#endif

// Range reduction by Payne and Hanek's method: takes whole quarter turns from any finite x >= 0. As x is an integer
// times a power of two, only a few words of the table bear on the fraction of a turn that it makes.
real less_quarter_turns(real x, out uint quarters) {
  quarters = 0;
  if (x < 0.78) return x;
  const uint words = PICK(3, 5);
  uint top = top_word(x) & (1u << MATHS_FRACTION_BITS) - 1 | 1u << MATHS_FRACTION_BITS;
  uvec2 integer = PICK(uvec2(top, 0), uvec2(low_word(x), top));
  uint skipped = exponent_of(x) - PICK(23, 52) + 64;

  uint factor[words], turn[words];  // The lowest word first.
  UNROLL(i, words) {
    uint at = skipped / 32 + words - 1 - i;
    factor[i] = TURNS_PER_RADIAN[at] << skipped % 32 | TURNS_PER_RADIAN[at + 1] >> 1 >> 31 - skipped % 32;
    turn[i] = 0;
  }
  UNROLL(j, PICK(1, 2)) {
    uint carry = 0;
    UNROLL(i, words - j) {
      uint high, low, first, second;
      umulExtended(factor[i], integer[j], high, low);
      turn[i + j] = uaddCarry(turn[i + j], uaddCarry(low, carry, first), second);
      carry = high + first + second;
    }
  }

  quarters = turn[words - 1] + 0x20000000u >> 30;
  turn[words - 1] -= quarters << 30;
  bool is_short = int(turn[words - 1]) < 0;
  real rest = 0;
  UNROLL(i, words) rest = (rest + real(is_short ? ~turn[i] : turn[i])) * (1 / real(4294967296.0));
  return (is_short ? -2 : 2) * MATHS_PI * rest;
}

// sin(x + quarters * pi / 2), for |x| <= pi / 4.
real sine_series(real x, uint quarters) {
  const uint terms = PICK(5, 9);
  bool is_cosine = quarters % 2 == 1;
  real sum = 1;
  UNROLL(i, terms) {
    uint n = 2 * (terms - i);
    sum = 1 - sum * (x * x * (is_cosine ? 1 / real(n * (n - 1)) : 1 / real(n * (n + 1))));
  }
  return ((quarters & 2) == 0 ? sum : -sum) * (is_cosine ? 1 : x);
}

real safe_sin(real x) {
  if (!is_finite(x)) return MATHS_NAN;
  uint quarters;
  real rest = less_quarter_turns(abs(x), quarters);
  return sine_series(rest, quarters + (has_minus(x) ? 2 : 0));
}

real safe_cos(real x) {
  if (!is_finite(x)) return MATHS_NAN;
  uint quarters;
  real rest = less_quarter_turns(abs(x), quarters);
  return sine_series(rest, quarters + 1);
}

real safe_tan(real x) {
  if (!is_finite(x)) return MATHS_NAN;
  uint quarters;
  real rest = less_quarter_turns(abs(x), quarters);
  return safe_divide(sine_series(rest, quarters + (has_minus(x) ? 2 : 0)), sine_series(rest, quarters + 1));
}

real safe_atan2(real y, real x) {
  if (is_nan(x) || is_nan(y)) return MATHS_NAN;
  real low = min(abs(x), abs(y)), high = max(abs(x), abs(y));
  real slope = high == 0 ? 0 : low == high ? 1 : safe_divide(low, high);

  // Range reduction: a slope over tan(pi / 12) has pi / 6 taken from its angle.
  const real root3 = PICK(1.7320508, 1.7320508075688772lf);
  bool turns = slope > 0.268;
  if (turns) slope = (root3 * slope - 1) / (root3 + slope);
  const uint terms = PICK(7, 15);
  real sum = 0;
  UNROLL(i, terms) sum = 1 / real(2 * (terms - i) - 1) - slope * slope * sum;

  real angle = slope * sum + (turns ? MATHS_PI / 6 : 0);
  if (abs(y) > abs(x)) angle = MATHS_PI / 2 - angle;
  return copy_sign(has_minus(x) ? MATHS_PI - angle : angle, y);
}

// sqrt(1 - x^2), without cancellation near 1.
real other_side(real x) {
  precise real square = (1 - x) * (1 + x);
  return safe_sqrt(square);
}

real safe_atan(real x) { return safe_atan2(x, real(1)); }
real safe_asin(real x) { return safe_atan2(x, other_side(x)); }
real safe_acos(real x) { return safe_atan2(other_side(x), x); }
