// One pass of a radix selection; see DigitCount in src/calc/execute/backend.hpp. The cells are outer x length x inner,
// and a lane is one run of `length` of them. A workgroup counts one segment of one lane.

#include "calc/keys.glsl"

const uint GROUP_SIZE = 128;
const uint NANS = 512, OVERFLOWS = 513, GAPS = 514, PER_LANE = 515;

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Sizes { uint length, inner, segment, segments, digit; };
layout(binding = 1) readonly buffer Settings { uvec4 prefixes[]; };
layout(binding = 2) buffer Results { uint counts[]; };  // Zeros at first.

shared uint own_counts[PER_LANE];

uint high_bytes(uint count) { return count == 0 ? 0 : ~0u << 32 - 8 * count; }

void main() {
  uint lane = gl_WorkGroupID.x / segments, start = gl_WorkGroupID.x % segments * segment;
  uint first_cell = lane / inner * length * inner + lane % inner;
  uvec4 prefix = prefixes[lane];
  uvec2 mask = uvec2(high_bytes(max(digit, 4) - 4), high_bytes(min(digit, 4)));
  for (uint i = gl_LocalInvocationIndex; i < PER_LANE; i += GROUP_SIZE) own_counts[i] = 0;
  barrier();

  for (uint position = start + gl_LocalInvocationIndex; position < min(start + segment, length);
       position += GROUP_SIZE) {
    uint state;
    Result value = value_at(first_cell + position * inner, state);
    uvec2 key = in_two_words(key_of(value));
    uint byte = (digit < 4 ? key.y : key.x) >> 24 - digit % 4 * 8 & 255;
    uint slot = (key & mask) == prefix.xy ? byte : (key & mask) == prefix.zw ? 256 + byte : PER_LANE;
    if (is_nan(value)) slot = NANS;
    if (state != DATA) slot = state == GAP ? GAPS : OVERFLOWS;
    if (slot < PER_LANE) atomicAdd(own_counts[slot], 1);
  }
  barrier();

  for (uint i = gl_LocalInvocationIndex; i < PER_LANE; i += GROUP_SIZE) {
    if (own_counts[i] > 0) atomicAdd(counts[lane * PER_LANE + i], own_counts[i]);
  }
}
