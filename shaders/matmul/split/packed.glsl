// The packed form of fragments.
//
// Which lane holds which element is the driver's secret, but it is the same in every kernel. So a packed fragment is
// simply each lane's elements in turn, eight halves to a uvec4, and unpacking it is a plain 16-byte load.
#include "../fragments.glsl"

layout(constant_id = 14) const uint A_HALVES = 8;  // in each lane; a multiple of 2
layout(constant_id = 15) const uint B_HALVES = 8;

const uint A_OCTETS = (A_HALVES + 7) / 8;
const uint B_OCTETS = (B_HALVES + 7) / 8;
const uint HIGH = 0, LOW = 1, PARTS = 2;
