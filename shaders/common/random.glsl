// Stateless random numbers: the same seed gives the same value on every device.
#ifndef GPUC_RANDOM
#define GPUC_RANDOM

// One step of the PCG generator, with its output permutation.
uint hash(uint seed) {
  uint state = seed * 747796405u + 2891336453u;
  uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
  return (word >> 22) ^ word;
}

// In [0, 1).
float uniform_random(uint seed) { return float(hash(seed) >> 8) / 16777216.0; }

#endif
