// Vector loads and stores: WIDTH neighbours in a row at once, from a multiple of WIDTH.
//
// To save a bounds check, a row past the end of A or a column past the end of B repeats the last one: no stored entry
// depends on it. Past the end of K all is zero. WHOLE_STEPS says that no step overshoots K, which saves that check too.
#include "operands.glsl"

layout(constant_id = 22) const bool WHOLE_STEPS = false;

Vector a_vector(uint row, uint d) {
  Vector values = Vector(0);
  if (K_ALIGNED) {
    if (WHOLE_STEPS || d < depth) values = widen(a_vectors[(a_first + min(row, m - 1) * k) / WIDTH + d / WIDTH]);
  } else {
    UNROLL(i, WIDTH) values[i] = a(row, d + i);
  }
  return values;
}

Vector b_vector(uint d, uint column) {
  Vector values = Vector(0);
  if (N_ALIGNED) {
    if (WHOLE_STEPS || d < depth)
      values = widen(b_vectors[(b_first + min(column, n - WIDTH)) / WIDTH + d * (n / WIDTH)]);
  } else {
    UNROLL(i, WIDTH) values[i] = b(d, column + i);
  }
  return values;
}

void store_vector(uint row, uint column, Vector values) {
  if (N_ALIGNED) {
    if (row < m && column < n) c_vectors[(c_first + row * n + column) / WIDTH] = values;
  } else {
    UNROLL(i, WIDTH) store(row, column + i, values[i]);
  }
}
