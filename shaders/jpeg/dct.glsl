// The 8-point DCT of Loeffler, Ligtenberg and Moschytz, with factors of 13 bits. Rounding at the same places as
// libjpeg's default transform makes the results the same to the bit.
#include "frame.glsl"

int samples[64];  // One block, row by row, which is transformed in place.

// The rotation in the even part of the transform.
ivec2 rotate(int a, int b) {
  int common_part = (a + b) * 4433;
  return ivec2(common_part + a * 6270, common_part - b * 15137);
}

// It is its own transpose, so it serves both directions.
ivec4 odd_part(ivec4 v) {
  int all_four = (v.x + v.y + v.z + v.w) * 9633;
  ivec2 opposite = (v.xy + v.wz) * ivec2(-7373, -20995), alternate = (v.xy + v.zw) * ivec2(-3196, -16069) + all_four;
  return v * ivec4(12299, 25172, 16819, 2446) + opposite.xyyx + alternate.xyxy;
}

ivec4 descale(ivec4 v, int bits) { return v + (1 << bits - 1) >> bits; }

ivec4 load_four(uint first, uint step) {
  return ivec4(samples[first], samples[first + step], samples[first + 2 * step], samples[first + 3 * step]);
}

void store_four(uint first, uint step, ivec4 v) { UNROLL(i, 4) samples[first + i * step] = v[i]; }

// Each of these transforms one row (a step of 1) or column (a step of 8), and rounds `bits` low bits away.
void forward_line(uint first, uint step, int bits) {
  ivec4 near = load_four(first, step), far = load_four(first + 4 * step, step).wzyx, sums = near + far;
  ivec2 outer = sums.xy + sums.wz, rotated = rotate(sums.x - sums.w, sums.y - sums.z);
  store_four(first, 2 * step,
             descale(ivec4(outer.x + outer.y << 13, rotated.x, outer.x - outer.y << 13, rotated.y), bits));
  store_four(first + step, 2 * step, descale(odd_part(near - far), bits));
}

void inverse_line(uint first, uint step, int bits) {
  ivec4 even = load_four(first, 2 * step), odd = odd_part(load_four(first + step, 2 * step));
  ivec2 outer = ivec2(even.x + even.z, even.x - even.z) << 13, rotated = rotate(even.y, even.w);
  even = ivec4(outer + rotated, (outer - rotated).yx);
  store_four(first, step, descale(even + odd, bits));
  store_four(first + 4 * step, step, descale(even - odd, bits).wzyx);
}
