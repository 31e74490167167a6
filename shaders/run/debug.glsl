// What debugPrintfEXT becomes under --debug. src/run/debug_print.cpp reads the log.
//
// The log starts with the number of words used and the number of messages that did not fit. A message is a header of
// 5 words, and 10 for each argument.

// The compiler allows no higher set, so this comes after the kernel's own buffers.
layout(set = 62, binding = 4000) buffer gpuc_Log { uint gpuc_log[]; };

struct gpuc_Argument {
  uint type, count;
  uvec4 low, high;
};

gpuc_Argument gpuc_of(uvec4 v, uint count) { return gpuc_Argument(0, count, v, v); }
gpuc_Argument gpuc_of(bvec4 v, uint count) { return gpuc_of(uvec4(v), count); }
gpuc_Argument gpuc_of(ivec4 v, uint count) { return gpuc_Argument(1, count, uvec4(v), uvec4(0)); }
gpuc_Argument gpuc_of(vec4 v, uint count) { return gpuc_Argument(2, count, floatBitsToUint(v), uvec4(0)); }
gpuc_Argument gpuc_of(dvec4 v, uint count) {
  uvec4 first = uvec4(unpackDouble2x32(v.x), unpackDouble2x32(v.y)),
        last = uvec4(unpackDouble2x32(v.z), unpackDouble2x32(v.w));
  return gpuc_Argument(3, count, uvec4(first.xz, last.xz), uvec4(first.yw, last.yw));
}

#define gpuc_ARGUMENTS(one, two, three, four)                         \
  gpuc_Argument gpuc_argument(one v) { return gpuc_of(four(v), 1); }  \
  gpuc_Argument gpuc_argument(two v) { return gpuc_of(v.xyyy, 2); }   \
  gpuc_Argument gpuc_argument(three v) { return gpuc_of(v.xyzz, 3); } \
  gpuc_Argument gpuc_argument(four v) { return gpuc_of(v, 4); }

gpuc_ARGUMENTS(uint, uvec2, uvec3, uvec4)
gpuc_ARGUMENTS(bool, bvec2, bvec3, bvec4)
gpuc_ARGUMENTS(int, ivec2, ivec3, ivec4)
gpuc_ARGUMENTS(float, vec2, vec3, vec4)
gpuc_ARGUMENTS(double, dvec2, dvec3, dvec4)

// Gives where the arguments go, or 0 if the log is full.
uint gpuc_begin(uint format, uint arguments) {
  uint size = 5 + 10 * arguments, room = gpuc_log.length();
  uint at = atomicOr(gpuc_log[0], 0) < room ? 2 + atomicAdd(gpuc_log[0], size) : room;
  if (at + size > room) {
    atomicAdd(gpuc_log[1], 1);
    return 0;
  }
  for (uint i = 0; i < 3; i++) gpuc_log[at + i] = gl_GlobalInvocationID[i];
  gpuc_log[at + 3] = format + 1;
  gpuc_log[at + 4] = arguments;
  return at + 5;
}

void gpuc_put(uint at, uint index, gpuc_Argument argument) {
  at += 10 * index;
  gpuc_log[at] = argument.type;
  gpuc_log[at + 1] = argument.count;
  for (uint i = 0; i < 4; i++) {
    gpuc_log[at + 2 + 2 * i] = argument.low[i];
    gpuc_log[at + 3 + 2 * i] = argument.high[i];
  }
}
