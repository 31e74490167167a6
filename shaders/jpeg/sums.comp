// One workgroup replaces the total of each earlier workgroup with the sum of those before it. The last element is
// spare, and gets the sum of all.
#version 460
#include "prefix.glsl"

layout(binding = 0) buffer Totals { SUM totals[]; };

void main() {
  uint count = totals.length() - 1, run = (count + GROUP_SIZE - 1) / GROUP_SIZE;
  uint first = gl_LocalInvocationIndex * run, end = min(first + run, count);
  SUM sum = SUM(0), total;
  for (uint i = first; i < end; i++) sum += totals[i];
  sum = sum_before(sum, total);
  for (uint i = first; i < end; i++) {
    SUM own = totals[i];
    totals[i] = sum;
    sum += own;
  }
  if (first == 0) totals[count] = total;
}
