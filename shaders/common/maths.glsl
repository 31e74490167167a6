// Elementary functions that give what NumPy does on every driver, for float and for double. GLSL's own are loose, are
// undefined for some arguments, and have no double forms. These are right to a few units in the last place.
//
//   safe_exp safe_exp2 safe_expm1 safe_log safe_log2 safe_log10 safe_log1p safe_pow safe_sqrt safe_cbrt safe_hypot
//   safe_sin safe_cos safe_tan safe_asin safe_acos safe_atan safe_atan2
//   safe_sinh safe_cosh safe_tanh safe_asinh safe_acosh safe_atanh safe_erf
//   safe_divide safe_fmod safe_mod safe_floor_divide safe_trunc safe_round
//   safe_min safe_max safe_sign copy_sign is_nan is_finite
#ifndef GPUC_MATHS
#define GPUC_MATHS

#include "unroll.glsl"

#define real float
#define PICK(narrow, wide) narrow
#include "maths/all.glsl"
#undef real
#undef PICK

#define real double
#define PICK(narrow, wide) wide
#include "maths/all.glsl"
#undef real
#undef PICK

#endif
