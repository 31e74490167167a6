// The accumulator of a reduction over some cells. It SUMS them, FINDS_MIN or FINDS_MAX, and perhaps SKIPS_MISSING ones.
// Total in src/calc/execute/cpu_backend.cpp is the reference.

#if defined(RESULT_IS_int) || defined(RESULT_IS_Long)
#undef COMPENSATES
#define IS_LESS whole_less
#define NO_VALUE Result(0)
#else
#define IS_LESS(a, b) (a < b)
#define NO_VALUE not_a_number(Result(0))
#endif

struct Total {
  Result value;
  Result lost;  // What rounding has left out of a sum, if it COMPENSATES.
  uint index;   // Of an extreme.
  uint count;
  uint state;
};

const Total NO_CELLS = Total(Result(0), Result(0), 0, 0, DATA);

Total total_of(Result value, uint state, uint index) {
#ifdef SKIPS_MISSING
  bool is_missing = state == GAP || is_nan(value);
  return Total(is_missing ? Result(0) : value, Result(0), index, uint(!is_missing), is_missing ? DATA : state);
#else
  return Total(value, Result(0), index, 1, state);
#endif
}

// Whether `a` is the better extreme. NaN wins, and so does the earlier of two equals.
bool beats(Total a, Total b) {
  if (a.count == 0 || b.count == 0) return b.count == 0;
  if (is_nan(a.value) || is_nan(b.value)) return is_nan(a.value) && (!is_nan(b.value) || a.index < b.index);
  if (a.value == b.value) return a.index < b.index;
#ifdef FINDS_MIN
  return IS_LESS(a.value, b.value);
#else
  return IS_LESS(b.value, a.value);
#endif
}

void merge(inout Total total, Total other) {
#if !defined(SUMS)
  if (beats(other, total)) {
    total.value = other.value;
    total.index = other.index;
  }
#elif defined(RESULT_IS_int) || defined(RESULT_IS_Long)
  total.value = whole_add(total.value, other.value);
  total.state = max(total.state, take_overflow());
#else
  precise Result sum = total.value + other.value;
#ifdef COMPENSATES
  // Knuth's two-sum.
  precise Result taken = sum - total.value, lost = (total.value - (sum - taken)) + (other.value - taken);
  precise Result all_lost = total.lost + (other.lost + lost);
  total.lost = all_lost;
#endif
  total.value = sum;
#endif
  total.count += other.count;
  total.state = max(total.state, other.state);
}

Result value_of(Total total) {
  if (total.count == 0) return NO_VALUE;
#if defined(SUMS) && defined(COMPENSATES)
  if (is_finite(total.value) && is_finite(total.lost)) return total.value + total.lost;
#endif
  return total.value;
}

uint state_of(Total total) { return total.count == 0 ? STATE_OF_NOTHING : total.state; }
