// Exact integers, with Python's rounding and signs. src/calc/integers.cpp is the reference.
//
// An int is used only where no result can overflow it. A Long is in two's complement, low word first, and its third
// word is all sign. It holds -2^63 to 2^64 - 1, and needs no 64-bit type from the device.
#define Long uvec3

// Set by a result that does not fit a Long, and by a negative power or shift.
bool overflowed = false;

// Returns the state that `overflowed` stands for, and clears it.
uint take_overflow() {
  uint state = overflowed ? OVERFLOW : DATA;
  overflowed = false;
  return state;
}

bool truth(int a) { return a != 0; }
bool whole_less(int a, int b) { return a < b; }
int whole_checked(int a) { return a; }
int whole_add(int a, int b) { return a + b; }
int whole_subtract(int a, int b) { return a - b; }
int whole_multiply(int a, int b) { return a * b; }
int whole_negate(int a) { return -a; }
int whole_abs(int a) { return abs(a); }
int whole_sign(int a) { return sign(a); }
int whole_min(int a, int b) { return min(a, b); }
int whole_max(int a, int b) { return max(a, b); }
int whole_shift_left(int a, int count) { return a << min(count, 31); }
int whole_shift_right(int a, int count) { return a >> min(count, 31); }

// GLSL leaves division of negative numbers undefined.
uint magnitude_of(int a) { return a < 0 ? 0u - uint(a) : uint(a); }

int whole_fmod(int a, int b) {
  int rest = int(magnitude_of(a) % max(magnitude_of(b), 1u));
  return a < 0 ? -rest : rest;
}

int whole_mod(int a, int b) {
  int rest = whole_fmod(a, b);
  return rest != 0 && (a < 0) != (b < 0) ? rest + b : rest;
}

int whole_floor_divide(int a, int b) {
  if (b == 0) return 0;
  int quotient = int(magnitude_of(a) / magnitude_of(b));
  return (a < 0) == (b < 0) ? quotient : -quotient - int(whole_fmod(a, b) != 0);
}

int whole_power(int base, int exponent) {
  int result = 1;
  for (; exponent > 0; exponent >>= 1, base *= base) result *= (exponent & 1) != 0 ? base : 1;
  return result;
}

const Long ZERO = Long(0), ONE = Long(1, 0, 0);

Long to_Long(int a) { return Long(a, a >> 31, a >> 31); }
int to_int(Long a) { return int(a.x); }
bool truth(Long a) { return a != ZERO; }
bool is_negative(Long a) { return int(a.z) < 0; }

Long whole_checked(Long a) {
  overflowed = overflowed || !(a.z == 0 || (a.z == ~0u && int(a.y) < 0));
  return a;
}

Long wrapping_add(Long a, Long b, uint carry) {
  Long sum;
  for (int i = 0; i < 3; i++) {
    uint part = a[i] + carry;
    sum[i] = part + b[i];
    carry = uint(part < carry || sum[i] < part);
  }
  return sum;
}

Long negated_if(bool condition, Long a) { return condition ? wrapping_add(~a, ZERO, 1) : a; }
Long magnitude_of(Long a) { return negated_if(is_negative(a), a); }

bool whole_less(Long a, Long b) { return a.z != b.z ? int(a.z) < int(b.z) : a.y != b.y ? a.y < b.y : a.x < b.x; }
Long whole_add(Long a, Long b) { return whole_checked(wrapping_add(a, b, 0)); }
Long whole_subtract(Long a, Long b) { return whole_checked(wrapping_add(a, ~b, 1)); }
Long whole_negate(Long a) { return whole_subtract(ZERO, a); }
Long whole_abs(Long a) { return magnitude_of(a); }
Long whole_sign(Long a) { return is_negative(a) ? ~ZERO : truth(a) ? ONE : ZERO; }
Long whole_min(Long a, Long b) { return whole_less(a, b) ? a : b; }
Long whole_max(Long a, Long b) { return whole_less(a, b) ? b : a; }

Long whole_multiply(Long a, Long b) {
  Long p = magnitude_of(a), q = magnitude_of(b), product = ZERO;
  umulExtended(p.x, q.x, product.y, product.x);
  // If the product fits, at most one of the high words is not zero.
  uint cross_high, cross_low;
  umulExtended(p.y | q.y, p.y != 0 ? q.x : p.x, cross_high, cross_low);
  product.y += cross_low;
  overflowed = overflowed || (p.y != 0 && q.y != 0) || cross_high != 0 || product.y < cross_low;
  return whole_checked(negated_if(is_negative(a) != is_negative(b), product));
}

Long doubled(Long a, uint low_bit) { return a << 1 | Long(low_bit, a.xy >> 31); }

// Divides the magnitudes, by binary long division. Division by zero gives zeros.
void divide(Long a, Long b, out Long quotient, out Long rest) {
  Long p = magnitude_of(a), q = magnitude_of(b);
  quotient = rest = ZERO;
  if (q == ZERO) return;
  if ((p.y | q.y) == 0) {
    quotient.x = p.x / q.x;
    rest.x = p.x % q.x;
    return;
  }
  for (int bit = 63; bit >= 0; bit--) {
    rest = doubled(rest, (bit >= 32 ? p.y : p.x) >> (bit & 31) & 1);
    bool quotient_bit = !whole_less(rest, q);
    if (quotient_bit) rest = wrapping_add(rest, ~q, 1);
    quotient = doubled(quotient, uint(quotient_bit));
  }
}

Long whole_fmod(Long a, Long b) {
  Long quotient, rest;
  divide(a, b, quotient, rest);
  return negated_if(is_negative(a), rest);
}

Long whole_mod(Long a, Long b) {
  Long rest = whole_fmod(a, b);
  return truth(rest) && is_negative(a) != is_negative(b) ? wrapping_add(rest, b, 0) : rest;
}

Long whole_floor_divide(Long a, Long b) {
  Long quotient, rest;
  divide(a, b, quotient, rest);
  if (is_negative(a) == is_negative(b)) return quotient;
  return whole_checked(wrapping_add(~quotient, ZERO, uint(!truth(rest))));
}

// A shift count or an exponent, clamped to 65. A negative one counts as an overflow.
uint count_of(Long a) {
  overflowed = overflowed || is_negative(a);
  return a.y != 0 ? 65 : min(a.x, 65);
}

Long whole_power(Long base, Long exponent) {
  // Beyond 64, only 0, 1 and -1 have a power that fits, and it goes by whether the exponent is odd.
  uint count = count_of(exponent);
  if (count == 65) count = 64 + (exponent.x & 1);
  Long result = ONE;
  for (; count > 0; count >>= 1) {
    if ((count & 1) != 0) result = whole_multiply(result, base);
    if (count > 1) base = whole_multiply(base, base);
  }
  return result;
}

Long whole_shift_left(Long a, Long b) {
  uint count = count_of(b), bit = 1u << (count & 31);
  overflowed = overflowed || (count >= 64 && truth(a));
  return whole_multiply(a, count < 32 ? Long(bit, 0, 0) : Long(0, bit, 0));
}

Long whole_shift_right(Long a, Long b) {
  uint count = count_of(b), bits = count & 31;
  if (count >= 32) a = count >= 64 ? a.zzz : a.yzz;
  return bits == 0 ? a : a >> bits | a.yzz << 32 - bits;
}

float to_float(int a) { return float(a); }
double to_double(int a) { return double(a); }

float to_float(Long a) {
  precise float size = float(magnitude_of(a).y) * 4294967296.0 + float(magnitude_of(a).x);
  return is_negative(a) ? -size : size;
}

double to_double(Long a) {
  precise double size = double(magnitude_of(a).y) * 4294967296.0lf + double(magnitude_of(a).x);
  return is_negative(a) ? -size : size;
}
