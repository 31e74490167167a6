// Sine and cosine of two angles at once, by Taylor series. GLSL has none in f64, and promises only 11 bits in f32.

#ifdef DOUBLE
const real PI = 3.141592653589793lf;
// Three parts of pi. The first two are short, so that a whole number of them is exact.
const real PI_HIGH = 3.1415926218032837lf, PI_MIDDLE = 3.1786509424591713e-8lf, PI_LOW = 1.2246467991473532e-16lf;
#else
const real PI = 3.141592653589793;
const real PI_HIGH = 3.140625, PI_MIDDLE = 9.67502593994140625e-4, PI_LOW = 1.509957990978376e-7;
#endif

// The coefficient of each power: even for the cosine, odd for the sine.
const real T2 = -real(1) / 2, T3 = T2 / 3, T4 = -T3 / 4, T5 = T4 / 5, T6 = -T5 / 6, T7 = T6 / 7,
           T8 = -T7 / 8, T9 = T8 / 9;
const real T10 = -T9 / 10, T11 = T10 / 11, T12 = -T11 / 12, T13 = T12 / 13, T14 = -T13 / 14, T15 = T14 / 15;
const real T16 = -T15 / 16, T17 = T16 / 17, T18 = -T17 / 18, T19 = T18 / 19, T20 = -T19 / 20, T21 = T20 / 21;

struct Direction {
  real2 sine;
  real2 cosine;
};

// Cody and Waite's range reduction: angle + extra - count * pi. The order of the subtractions keeps the result exact.
real2 less_half_turns(real2 angle, real2 count, real2 extra) {
  precise real2 rest =
      fma(count, real2(-PI_MIDDLE), fma(count, real2(-PI_HIGH), angle)) + fma(count, real2(-PI_LOW), extra);
  return rest;
}

// The sine and cosine of angle + extra, where extra may be too small to show in the sum.
Direction direction_of(real2 angle, real2 extra) {
  real2 half_turns = roundEven((angle + extra) * (1 / PI));
  real2 x = less_half_turns(angle, half_turns, extra), z = x * x;
#ifdef DOUBLE
  real2 odd = T11 + z * (T13 + z * (T15 + z * (T17 + z * (T19 + z * T21))));
  real2 even = T12 + z * (T14 + z * (T16 + z * (T18 + z * T20)));
#else
  real2 odd = real2(T11), even = real2(T12);
#endif
  odd = 1 + z * (T3 + z * (T5 + z * (T7 + z * (T9 + z * odd))));
  even = 1 + z * (T2 + z * (T4 + z * (T6 + z * (T8 + z * (T10 + z * even)))));
  real2 side = 1 - 4 * fract(half_turns * 0.5);
  return Direction(side * x * odd, side * even);
}

// Up to here, turned() is right to the last bit or so.
const real SMALL_TURN = 0.0625;

// Rotates `from` by the small angle x.
Direction turned(Direction from, real2 x) {
  real2 z = x * x;
#ifdef DOUBLE
  real2 odd = T3 + z * (T5 + z * (T7 + z * T9)), even = T4 + z * (T6 + z * T8);
#else
  real2 odd = real2(T3), even = real2(T4);
#endif
  real2 sine = x * (1 + z * odd), cosine = 1 + z * (T2 + z * even);
  return Direction(from.sine * cosine + from.cosine * sine, from.cosine * cosine - from.sine * sine);
}

#ifndef DOUBLE
// For hardware whose own sine is good to 4e-7 within half a turn of zero, and whose fma is fused.
vec2 within_half_turn(vec2 angle) {
  const float drops_fraction = 12582912;  // 1.5 * 2^23: adding it rounds to a whole number.
  precise vec2 turns = fma(angle, vec2(0.5 / PI), vec2(drops_fraction)) - drops_fraction;
  precise vec2 rest = fma(turns, vec2(1.7484555e-7), fma(turns, vec2(-2 * PI), angle));
  return rest;
}
#endif
