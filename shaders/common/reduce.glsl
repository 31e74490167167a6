// Sums and extremes over a one-dimensional workgroup. Include it after the local_size line. All of the workgroup's
// invocations must make each call, and all get the result, which is the same on every run.
#ifndef GPUC_REDUCE
#define GPUC_REDUCE

shared float reduce_values[gl_WorkGroupSize.x];

#define DEFINE_REDUCTION(name, combined)                                                  \
  float name(float value) {                                                               \
    uint lane = gl_LocalInvocationID.x;                                                   \
    barrier();                                                                            \
    reduce_values[lane] = value;                                                          \
    for (uint left = gl_WorkGroupSize.x; left > 1; left = (left + 1) / 2) {               \
      barrier();                                                                          \
      if (lane < left / 2) {                                                              \
        float a = reduce_values[lane], b = reduce_values[lane + (left + 1) / 2];          \
        reduce_values[lane] = combined;                                                   \
      }                                                                                   \
    }                                                                                     \
    barrier();                                                                            \
    return reduce_values[0];                                                              \
  }

DEFINE_REDUCTION(workgroup_sum, a + b)
DEFINE_REDUCTION(workgroup_min, min(a, b))
DEFINE_REDUCTION(workgroup_max, max(a, b))

// An inclusive scan: the sum of this invocation's value and those before it.
float workgroup_running_sum(float value, out float total) {
  uint lane = gl_LocalInvocationID.x;
  for (uint reach = 1; reach < 2 * gl_WorkGroupSize.x; reach *= 2) {
    barrier();
    reduce_values[lane] = value;
    barrier();
    if (lane >= reach) value += reduce_values[lane - reach];
  }
  total = reduce_values[gl_WorkGroupSize.x - 1];
  return value;
}

#endif
