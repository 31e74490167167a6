// One pendulum. State in src/pendulum/states.hpp has the same layout, and explains the fields. Define DOUBLE for f64.
#ifdef DOUBLE
#define real double
#define real2 dvec2
#define real4 dvec4
#else
#define real float
#define real2 vec2
#define real4 vec4
#endif

struct State {
  real4 motion;
  real4 carry;
  real2 lengths;
  real2 turns;
  real heat;
  real heat_carry;
  real start_energy;
  real flip_time;
};
