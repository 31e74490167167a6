// Takes RK4 steps: an invocation to each pendulum, with its state in registers throughout. All that one step hands to
// the next is stored, so the result does not depend on how steps are shared among dispatches.
//
// Most of the arithmetic would be sines, so a step works them out once, and its later stages use the angle-addition
// formulas. Where the hardware's sine is known to be accurate, wide swings use that instead; its error would be large
// beside a small swing.
#version 460
#include "state.glsl"
#include "trigonometry.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool DAMPED = false;
layout(constant_id = 1) const bool STOP_AT_FLIP = false;
layout(constant_id = 2) const bool GOOD_HARDWARE_SINE = false;

layout(binding = 0) buffer States { State states[]; };

// The first three are src/pendulum/physics.hpp's Equations at unit lengths.
layout(push_constant) uniform StepRange {
  real2 unit_coupling;
  real2 unit_fall;
  real2 unit_inertia;
  real damping;
  real dt;
  real h;  // The size of these steps. Only the last of a run differs from dt.
  uint first_step;
  uint steps;
  uint count;
};

real2 coupling, fall, inertia;

// What the equations need of the two angles.
struct Pose {
  real2 sines;
  real sine, cosine;  // of the angle between the arms
};

Pose pose_of(Direction arms) {
  return Pose(arms.sine, arms.sine.x * arms.cosine.y - arms.cosine.x * arms.sine.y,
              arms.cosine.x * arms.cosine.y + arms.sine.x * arms.sine.y);
}

// Gives the angular accelerations, and the power that damping takes.
real2 accelerations(Pose pose, real2 speed, out real loss) {
  real sine = pose.sine, cosine = pose.cosine;
  real2 link = coupling * cosine;
  real2 force = real2(-coupling.x, coupling.y) * sine * (speed * speed).yx - fall * pose.sines;
  real2 result = (force - link * force.yx) * (1 / (1 - link.x * link.y));
  loss = 0;
  if (!DAMPED) return result;
  loss = damping * dot(inertia * speed, speed + link * speed.yx);
  return result - damping * speed;
}

bool uses_hardware;

Pose hardware_pose(State state, real2 turn) {
#ifdef DOUBLE
  return pose_of(direction_of(state.motion.xy, state.carry.xy + turn));
#else
  vec2 angle = within_half_turn(state.motion.xy) + state.carry.xy + turn;
  return Pose(sin(angle), sin(angle.x - angle.y), cos(angle.x - angle.y));
#endif
}

Pose pose_at(State state, Direction start, real2 turn) {
  if (uses_hardware) return hardware_pose(state, turn);
  if (max(abs(turn.x), abs(turn.y)) < SMALL_TURN) return pose_of(turned(start, turn));
  return pose_of(direction_of(state.motion.xy, state.carry.xy + turn));
}

// Kahan summation: a step's change is far smaller than the sum, so the rounding error is carried to the next step.
#define DEFINE_ACCUMULATE(type)                                    \
  void accumulate(inout type sum, inout type carry, type change) { \
    precise type next = sum + change;                              \
    precise type dropped = change - (next - sum);                  \
    sum = next;                                                    \
    carry = dropped;                                               \
  }
DEFINE_ACCUMULATE(real)
DEFINE_ACCUMULATE(real4)

// Returns how far the angles moved.
real2 take_step(inout State state) {
  real4 loss;
  Direction start = direction_of(state.motion.xy, state.carry.xy);
  real2 speed1 = state.motion.zw,
        rate1 = accelerations(uses_hardware ? hardware_pose(state, real2(0)) : pose_of(start), speed1, loss.x);
  real2 speed2 = speed1 + h / 2 * rate1,
        rate2 = accelerations(pose_at(state, start, h / 2 * speed1), speed2, loss.y);
  real2 speed3 = speed1 + h / 2 * rate2,
        rate3 = accelerations(pose_at(state, start, h / 2 * speed2), speed3, loss.z);
  real2 speed4 = speed1 + h * rate3,
        rate4 = accelerations(pose_at(state, start, h * speed3), speed4, loss.w);

  // The weighted mean of the four speeds follows from the rates, so the speeds need not be kept.
  real2 middle = rate2 + rate3, early = rate1 + middle;
  real4 change =
      real4(h * (speed1 + h / 6 * early) + state.carry.xy, h / 6 * (early + middle + rate4) + state.carry.zw);
  accumulate(state.motion, state.carry, change);
  if (DAMPED) accumulate(state.heat, state.heat_carry, h / 6 * dot(loss, real4(1, 2, 2, 1)) + state.heat_carry);
  return change.xy;
}

// How far through a step an angle reached pi, or 1 if it did not.
real crossing(real before, real after) { return after > PI ? (PI - before) / (after - before) : 1; }

void take_steps(inout State state, bool with_hardware) {
  uses_hardware = with_hardware;
  const real NEVER = 1e38;
  real flip_angle = state.flip_time < 0 ? PI : NEVER;
  for (uint i = 0; i < steps; i++) {
    real2 change = take_step(state), after = abs(state.motion.xy);
    if (max(after.x, after.y) > flip_angle) {
      real2 before = abs(state.motion.xy - change);
      flip_angle = NEVER;
      state.flip_time = real(first_step + i) * dt + h * min(crossing(before.x, after.x), crossing(before.y, after.y));
      if (STOP_AT_FLIP) break;
    }
  }
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= count) return;
  State state = states[index];
  if (STOP_AT_FLIP && state.flip_time >= 0) return;
  coupling = unit_coupling * state.lengths.yx / state.lengths;
  fall = unit_fall / state.lengths;
  inertia = unit_inertia * state.lengths * state.lengths;

  // Two calls, so that each is compiled for its own kind.
  if (GOOD_HARDWARE_SINE && state.start_energy > -0.9 * dot(inertia, fall)) {
    take_steps(state, true);
  } else {
    take_steps(state, false);
  }
  states[index] = state;
}
