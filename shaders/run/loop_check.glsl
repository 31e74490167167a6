// Follows a user's kernel, whose main() a macro has renamed. See src/gpu/loop_check.hpp.
#undef main
#undef buffer  // A Shadertoy shader may use it as a name.

layout(binding = gpuc_LOOP_BINDING) buffer gpuc_LoopCheck {
  uint gpuc_two;  // As data, so that no compiler can unroll the loop.
  uint gpuc_was_cut;
};

void main() {
  gpuc_checked_main();
  uint gpuc_wanted = gpuc_two, gpuc_bits = 0;
  for (uint gpuc_i = 0; gpuc_i < gpuc_wanted; gpuc_i++) gpuc_bits = 2 * gpuc_bits + 1;
  if (gpuc_bits != 3) gpuc_was_cut = 1;
}
